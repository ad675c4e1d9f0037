"""Runs surveys, and checks each document against the schema."""
import functools
import json

import jsonschema
from world import SOURCE


@functools.cache
def survey_validator():
    # The two schemas become one, since releases of jsonschema differ in how they find another.
    inventory = (SOURCE / "doc/inventory.schema.json").read_text()
    survey = (SOURCE / "doc/survey.schema.json").read_text()
    schema = json.loads(survey.replace("inventory.schema.json#", "#/$defs/inventory"))
    schema["$defs"]["inventory"] = json.loads(inventory.replace('"#/', '"#/$defs/inventory/'))
    validator = jsonschema.validators.validator_for(schema)
    validator.check_schema(schema)
    return validator(schema)


def parse_survey(text):
    document = json.loads(text)
    survey_validator().validate(document)
    return document


def mutation(name, find, replace, file="t.sh", **more):
    return {"name": name, "file": file, "find": find, "replace": replace, **more}


def register(world, *mutations, command="sh t.sh", **more):
    world.write("m.json", json.dumps({"command": command, "mutations": mutations, **more}))


def start_survey(world, *arguments, **how):
    file = world.base / f"results/{len(world.jobs)}.json"
    job = world.start_unscathed("survey", "-o", file, *arguments, **how)
    job.survey_file = file
    return job


def finish_survey(job):
    """The result gains the `file`, the `survey` in it, its `mutants` and their `verdicts`."""
    result = job.finish()
    result.file = job.survey_file
    result.survey = parse_survey(result.file.read_text()) if result.file.exists() else None
    result.mutants = {m["name"]: m for m in result.survey["mutants"]} if result.survey else {}
    result.verdicts = {name: mutant["verdict"] for name, mutant in result.mutants.items()}
    return result


def survey(world, *arguments, **how):
    return finish_survey(start_survey(world, *arguments, **how))


def output_of(world, mutant):
    return world.unscathed("report", "--format", "output", mutant["run"]).expect(0).stdout
