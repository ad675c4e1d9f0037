"""A pytest plugin that prints TAP, one line for each test, for Automake's driver."""
import pytest


class Tap:
    def __init__(self):
        self.count = 0
        self.reports = []

    def pytest_report_teststatus(self, report):
        """Silences pytest's own progress letters."""
        return report.outcome, "", ""

    def pytest_collectreport(self, report):
        if report.failed:
            self.print_result(report.nodeid, [report])

    def pytest_runtest_logreport(self, report):
        self.reports.append(report)

    def pytest_runtest_logfinish(self, nodeid):
        self.print_result(nodeid.partition("::")[2], self.reports)
        self.reports = []

    def pytest_sessionfinish(self, session):
        print(f"1..{self.count}", flush=True)
        # The driver would count this status as one more failure.
        if session.exitstatus == pytest.ExitCode.TESTS_FAILED:
            session.exitstatus = pytest.ExitCode.OK

    def print_result(self, name, reports):
        self.count += 1
        title = f"{self.count} - {name.replace('#', ' ')}"
        failures = [report for report in reports if report.failed]
        skips = [report for report in reports if report.skipped]
        if failures:
            print(f"not ok {title}")
            for report in failures:
                for line in f"{report.longreprtext}\n{report.capstdout}".splitlines():
                    print("#", line.encode(errors="backslashreplace").decode())
        elif skips:
            print(f"ok {title} # SKIP {skips[0].longrepr[2].removeprefix('Skipped: ')}")
        else:
            print(f"ok {title}")
