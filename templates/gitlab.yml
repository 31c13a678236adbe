# A job that extends this one builds both sides in its before_script, and sets PROFCONV_BASE and
# PROFCONV_NEW to their commands, and PROFCONV_RELEASE to the folder of a release's files.
.profconv-compare:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    PROFCONV_FAIL_ABOVE: 2
    PROFCONV_MAX_TIME: 60
  script:
    - tools=$(mktemp -d)
    - curl -fsSL --retry 3 -o "$tools/profconv" "$PROFCONV_RELEASE/profconv-$(uname -m)"
    - chmod +x "$tools/profconv"
    - >
      "$tools/profconv" compare --fail-above "$PROFCONV_FAIL_ABOVE" --max-time "$PROFCONV_MAX_TIME"
      ${PROFCONV_ACCEPT:+--accept "$PROFCONV_ACCEPT"} --keep profiles
      -o - -o profiles/diff.md -o profiles/diff.html -o profiles/junit.xml
      -- "$PROFCONV_BASE" "$PROFCONV_NEW"
  artifacts:
    when: always
    expose_as: profconv
    paths: [profiles/diff.html, profiles/]
    reports: {junit: profiles/junit.xml}
