"""validate.py SCHEMA FILE...: prints where the files depart from the JSON Schema, and exits with 1 if any does."""
import itertools
import json
import pathlib
import sys

import jsonschema

schema = json.loads(pathlib.Path(sys.argv[1]).read_bytes())
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
status = 0
for path in sys.argv[2:]:
    for error in itertools.islice(validator.iter_errors(json.loads(pathlib.Path(path).read_bytes())), 5):
        print(f"{path}: {'/'.join(map(str, error.absolute_path))}: {error.message[:200]}")
        status = 1
sys.exit(status)
