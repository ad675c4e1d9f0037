EXTRA_DIST += \
	examples/agent/agent.py \
	examples/agent/conftest.py \
	examples/agent/mutations.json \
	examples/agent/test_guard.py \
	examples/ci/Dockerfile \
	examples/ci/github-workflow.yml \
	examples/ci/gitlab-ci.yml \
	examples/ci/pre-push \
	examples/notes/conftest.py \
	examples/notes/notes.py \
	examples/notes/samples/ideas.txt \
	examples/notes/samples/shopping.txt \
	examples/notes/test_notes.py \
	examples/run

# The GitHub Action, which examples/ci/github-workflow.yml uses.
EXTRA_DIST += action.yml build-aux/action-install build-aux/action-step
