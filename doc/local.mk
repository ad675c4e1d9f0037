schemadir = $(pkgdatadir)/schemas
schema_DATA = \
	doc/baseline.schema.json \
	doc/inventory.schema.json \
	doc/replay.schema.json \
	doc/survey.schema.json

# The pages link to the schemas as their neighbours.
doc_DATA = \
	$(schema_DATA) \
	doc/arm.md \
	doc/gate.md \
	doc/guards.md \
	doc/hooks.md \
	doc/inputs.md \
	doc/install.md \
	doc/inventory.md \
	doc/limits.md \
	doc/log.md \
	doc/naming.md \
	doc/performance.md \
	doc/policy.md \
	doc/replay.md \
	doc/runners.md \
	doc/shadows.md \
	doc/survey.md \
	doc/syscalls.md
