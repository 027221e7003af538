- id: smlearn-check
  name: smlearn check
  description: Holds the staged change to the guards in .smlearn.toml.
  entry: smlearn check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: smlearn-check-installed
  name: smlearn check
  description: The same with the smlearn that is on PATH, so that nothing is installed.
  entry: smlearn check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
