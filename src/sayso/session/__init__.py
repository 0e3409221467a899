"""Events in; runs, test results, writes, authors and staleness out."""
