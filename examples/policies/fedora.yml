# yaml-language-server: $schema=../../schema/codeprov.schema.json
# After Fedora's rule: AI is welcome, and is disclosed in an Assisted-by trailer.
mode: disclose
disclosure:
  in-trailers: [Assisted-by]
labels:
  declared: ai-assisted
