rails:
  config:
    regex_detection:
      input: {patterns: [forbidden]}
      output: {patterns: [guarantee]}
  input:
    flows: [regex check input, hide names]
  output:
    flows: [regex check output]
