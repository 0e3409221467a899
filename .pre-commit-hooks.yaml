- id: sayso
  name: sayso
  description: Gate the staged change on its scope, premises and tests.
  entry: sayso gate --staged
  language: python
  language_version: python3.15
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
