# Add to .gitlab-ci.yml. Replace OWNER and REVISION.
mcp-conformance:
  stage: test
  image: python:3.13
  before_script:
    - pip install "git+https://github.com/OWNER/mcp-conformance@REVISION"
  script:
    - >-
      mcp-conformance check .
      --report gitlab=code-quality.json
      --report junit=conformance.xml
      --report html=conformance.html
  artifacts:
    when: always
    paths: [conformance.html]
    reports:
      codequality: code-quality.json
      junit: conformance.xml
