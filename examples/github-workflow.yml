# Copy to .github/workflows/sayso.yml. OWNER/sayso@REF is your copy of sayso, at a commit that you trust.
name: sayso
on: pull_request
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      # Set up the project's toolchain and dependencies here.
      - id: sayso
        uses: OWNER/sayso@REF
        with:
          run: "true"
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.sayso.outputs.sarif }}
