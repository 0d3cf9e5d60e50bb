rails:
  config:
    regex_detection:
      input: {patterns: [forbidden]}
  input:
    flows: [regex check input]
