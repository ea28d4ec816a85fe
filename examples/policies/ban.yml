# yaml-language-server: $schema=../../schema/codeprov.schema.json
# An outright ban. Declared use fails; likely AI asks a maintainer to look, because an estimate can be wrong.
mode: forbid
labels:
  undeclared: needs-provenance-review
  failed: ai-policy
