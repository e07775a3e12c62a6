- id: reticent
  name: reticent
  description: Fail when a data file holds personal data. Prints places and types, never values.
  entry: reticent detect --check
  language: python
  files: '(?i)\.(((csv|tsv|json|jsonl|ndjson|txt|log)(\.gz)?)|xlsx|docx|eml|parquet)$'
  additional_dependencies: [pyarrow]
  require_serial: true
