# Add to .gitlab-ci.yml. Set SAYSO_SOURCE to your copy of sayso, as git+https://HOST/sayso.git@COMMIT.
sayso:
  image: python:3.15 # or any image with git, Python 3 with venv, and the project's toolchain
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    # uv downloads Python 3.15 if the image lacks it. The project's own Python is left as it is.
    - python3 -m venv "$HOME/uv" && "$HOME/uv/bin/pip" install --quiet uv
    - UV_TOOL_BIN_DIR="$HOME/sayso" "$HOME/uv/bin/uv" tool install --python 3.15 "$SAYSO_SOURCE"
    - export PATH="$HOME/sayso:$PATH"
  script:
    - git fetch origin "+$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/base"
    - sayso check --base origin/base --run --save junit=sayso.xml --save markdown=sayso.md
  artifacts:
    when: always
    paths: [sayso.md]
    reports:
      junit: sayso.xml
