models:
  - name: rules
    description: Association rules of any length, mined by sqlmine in a Python model.
    columns:
      - name: lift
        data_tests: [not_null]
  - name: plain_rules
    description: Rules of up to three items, in plain SQL. write_model.py writes this model.
    columns:
      - name: consequent
        data_tests: [not_null]
