EXTRA_DIST += \
	examples/agent/agent.py \
	examples/agent/conftest.py \
	examples/agent/test_guard.py \
	examples/notes/conftest.py \
	examples/notes/notes.py \
	examples/notes/samples/ideas.txt \
	examples/notes/samples/shopping.txt \
	examples/notes/test_notes.py \
	examples/run
