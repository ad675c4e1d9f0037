# For .gitlab-ci.yml. The image is one with unscathed and your tests' tools: see the Dockerfile.
unscathed:
  stage: test
  image: $CI_REGISTRY_IMAGE/unscathed
  script:
    - unscathed arm --check --baseline unscathed-baseline.json -o inventory.json -- pytest -q
  after_script:
    - unscathed report --format junit inventory.json > unscathed.xml
    - unscathed report --format html inventory.json > unscathed.html
  artifacts:
    when: always
    paths:
      - inventory.json
      - unscathed.html
    reports:
      junit: unscathed.xml
