AllCops:
  NewCops: disable
  SuggestExtensions: false
  TargetRubyVersion: 2.6
Layout/LineLength:
  Max: 140
Metrics:
  Enabled: false
