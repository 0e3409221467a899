"""Read and write the pin: the committed policy, a task's ledger, local rulings, and the baseline."""
