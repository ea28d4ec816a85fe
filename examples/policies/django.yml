# yaml-language-server: $schema=../../schema/codeprov.schema.json
# After Django's rule: the template has two boxes, and exactly one is ticked.
mode: disclose
disclosure:
  in-description: true
  checkboxes: [If AI tools were used]
checkboxes:
  choices:
    - one-of:
        - No AI tools were used
        - If AI tools were used
