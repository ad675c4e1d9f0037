# The slowest come first, so that a parallel run ends evenly.
E2E_TESTS = \
	tests/e2e/test_runners.py \
	tests/e2e/test_cached_results.py \
	tests/e2e/test_sources_jvm.py \
	tests/e2e/test_naming_native.py \
	tests/e2e/test_naming.py \
	tests/e2e/test_sources_node.py \
	tests/e2e/test_sources_python.py \
	tests/e2e/test_sources_build_tools.py \
	tests/e2e/test_sources_php.py \
	tests/e2e/test_sources_ruby.py \
	tests/e2e/test_survey.py \
	tests/e2e/test_stacks.py \
	tests/e2e/test_faults.py \
	tests/e2e/test_store_faults.py \
	tests/e2e/test_store_damage.py \
	tests/e2e/test_redirect.py \
	tests/e2e/test_arm_files.py \
	tests/e2e/test_arm_options.py \
	tests/e2e/test_arm_random.py \
	tests/e2e/test_files.py \
	tests/e2e/test_paths.py \
	tests/e2e/test_hard_links.py \
	tests/e2e/test_namespaces.py \
	tests/e2e/test_transparency.py \
	tests/e2e/test_processes.py \
	tests/e2e/test_sockets.py \
	tests/e2e/test_absent_victims.py \
	tests/e2e/test_programs.py \
	tests/e2e/test_ipc.py \
	tests/e2e/test_jvm_attach.py \
	tests/e2e/test_leaks.py \
	tests/e2e/test_hide.py \
	tests/e2e/test_modes_agree.py \
	tests/e2e/test_same_escape.py \
	tests/e2e/test_syscalls.py \
	tests/e2e/test_random_damage.py \
	tests/e2e/test_packs.py \
	tests/e2e/test_advice.py \
	tests/e2e/test_steady_gate.py \
	tests/e2e/test_keep_allowed.py \
	tests/e2e/test_sections.py \
	tests/e2e/test_left_files.py \
	tests/e2e/test_git_index.py \
	tests/e2e/test_guards.py \
	tests/e2e/test_survey_doubts.py \
	tests/e2e/test_late_results.py \
	tests/e2e/test_guard_finder.py \
	tests/e2e/test_ci.py \
	tests/e2e/test_watch.py \
	tests/e2e/test_restore.py \
	tests/e2e/test_replay.py \
	tests/e2e/test_build_aux.py \
	tests/e2e/test_manual.py \
	tests/e2e/test_config.py \
	tests/e2e/test_environment.py \
	tests/e2e/test_inventory.py \
	tests/e2e/test_gc.py \
	tests/e2e/test_arm_report.py \
	tests/e2e/test_limits.py \
	tests/e2e/test_formats.py \
	tests/e2e/test_gate.py \
	tests/e2e/test_secrets.py \
	tests/e2e/test_init.py \
	tests/e2e/test_inputs.py \
	tests/e2e/test_presets.py \
	tests/e2e/test_report.py \
	tests/e2e/test_rules.py \
	tests/e2e/test_status.py \
	tests/e2e/test_store.py \
	tests/e2e/test_temp.py \
	tests/e2e/test_usage.py \
	tests/e2e/test_log.py \
	tests/e2e/test_first_release.py

TESTS += $(E2E_TESTS)
EXTRA_DIST += $(E2E_TESTS) tests/e2e/conftest.py tests/e2e/tap.py tests/e2e/world.py tests/run
EXTRA_DIST += tests/e2e/arming.py tests/e2e/naming.py tests/e2e/surveying.py tests/e2e/first_release
EXTRA_DIST += tests/e2e/terminal.py tests/e2e/tracing.py tests/e2e/watching.py

QUICK_E2E_TESTS = \
	tests/e2e/test_files.py \
	tests/e2e/test_restore.py \
	tests/e2e/test_modes_agree.py \
	tests/e2e/test_log.py \
	tests/e2e/test_first_release.py \
	tests/e2e/test_gate.py \
	tests/e2e/test_status.py

check-quick:
	$(MAKE) check TESTS='$(QUICK_E2E_TESTS) tests/unit/unit'

.PHONY: check-quick

TEST_EXTENSIONS = .py
PY_LOG_DRIVER = $(TAP_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B -m pytest
AM_PY_LOG_FLAGS = -p no:cacheprovider -qq --no-summary -o console_output_style=classic \
	--tb=short --tap --build-directory='$(abs_top_builddir)' $(E2E_FLAGS)

EXTRA_DIST += tests/e2e/installed.py
installcheck-local:
	$(PYTHON) -B -m pytest -p no:cacheprovider -q --prefix='$(DESTDIR)$(prefix)' $(E2E_FLAGS) \
		$(srcdir)/tests/e2e/installed.py
