# yaml-language-server: $schema=../../schema/codeprov.schema.json
# After Kubernetes' rule: disclose in the description, and credit no tool in a commit.
mode: disclose
disclosure:
  in-description: true
trailers:
  forbidden: [Assisted-by, Co-authored-by, Co-developed-by, Generated-by]
