"""The names of tests that CTest, meson and bats start as programs."""
import pytest
from naming import assert_reruns_alone, blamed, marks, need

# It leaves ~/by-NAME, where NAME is its argument, or $WHO, or the name of its directory.
LEAVE = '#!/bin/sh\ntouch ~/"by-${1:-${WHO:-${PWD##*/}}}" 2>/dev/null\nexit 0\n'


def assert_only_marks_escaped(result):
    assert [target for target in result.escaped_targets if "/by-" not in target] == []


def test_ctest(own_world):
    need(own_world, "cmake", "ctest", "ninja")
    own_world.write("leave", LEAVE, mode=0o755)
    own_world.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.19)
        project(app NONE)
        enable_testing()
        set(L ${CMAKE_SOURCE_DIR}/leave)
        add_test(NAME "saves (a+b)" COMMAND ${L} one "a b")
        add_test(NAME "saves (a+b) again" COMMAND sh -c "\\"$0\\" quoted" ${L})
        add_test(NAME by_variable COMMAND ${L})
        add_test(NAME by_longer_variable COMMAND ${L})
        set_tests_properties(by_variable PROPERTIES ENVIRONMENT "A=1;WHO=x")
        set_tests_properties(by_longer_variable PROPERTIES ENVIRONMENT "A=1;WHO=xy")
        add_test(NAME twin1 COMMAND ${L} twin)
        add_test(NAME twin2 COMMAND ${L} twin)
        add_subdirectory(sub)
        set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_SOURCE_DIR}/more.cmake)
        """,
    )
    own_world.write("sub/CMakeLists.txt", "add_test(NAME by_directory COMMAND ${L})\n")
    leave = own_world.path("leave")
    own_world.write(
        "more.cmake",
        f"add_test(included {leave})\nset(N n)\nadd_test(n {leave} computed ${{N}})\n",
    )
    own_world.prepare("cmake -G Ninja -B ../out")
    result = own_world.audit("ctest", "-j4", "--test-dir", "../out")
    wanted = {
        "one": "saves (a+b)",
        "quoted": "saves (a+b) again",
        "x": "by_variable",
        "xy": "by_longer_variable",
        "out": "included",
        "sub": "by_directory",
        "twin": "leave twin",
        "computed": "leave computed n",
    }
    assert blamed(result) == wanted
    assert_only_marks_escaped(result)
    assert marks(result)["one"]["test_scope"] == "leave one 'a b'"
    assert "ctest --test-dir ../out -R" in assert_reruns_alone(own_world, result, "one")
    assert "ctest" not in assert_reruns_alone(own_world, result, "computed").split()

    result = own_world.audit("ninja", "-C", "../out", "test")
    assert blamed(result) == wanted
    assert_only_marks_escaped(result)
    assert_reruns_alone(own_world, result, "sub")


def test_meson(own_world):
    need(own_world, "meson", "ninja")
    own_world.write("leave", LEAVE, mode=0o755)
    own_world.write(
        "meson.build",
        """
        project('app')
        leave = find_program('leave')
        test('saves the list', leave, args: 'one', suite: 'fast')
        test('saves the list', leave, args: 'two', suite: 'slow')
        test('item [1]', leave, args: 'item')
        test('by variable', leave, env: {'WHO': 'x'})
        test('by no variable', leave)
        test('by directory', leave, workdir: meson.current_source_dir() / 'subprojects')
        test('twin 1', leave, args: 'twin')
        test('twin 2', leave, args: 'twin')
        subproject('lib')
        """,
    )
    own_world.write(
        "subprojects/lib/meson.build",
        f"project('lib')\ntest('inner', find_program('{own_world.path('leave')}'), args: 'lib')\n",
    )
    own_world.prepare("meson setup ../out")
    result = own_world.audit("ninja", "-C", "../out", "test")
    wanted = {
        "one": "saves the list",
        "two": "saves the list",
        "item": "item [1]",
        "x": "by variable",
        "out": "by no variable",
        "subprojects": "by directory",
        "twin": None,
        "lib": "inner",
    }
    assert blamed(result) == wanted
    assert_only_marks_escaped(result)
    assert_reruns_alone(own_world, result, "item")

    options = "--wrapper", "env A=1", "--test-args", "'' 'b c'"
    result = own_world.audit("meson", "test", "-C../out", *options)
    assert blamed(result) == wanted
    assert_only_marks_escaped(result)
    assert "meson test -C../out" in assert_reruns_alone(own_world, result, "two")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_bats(own_world, locale):
    need(own_world, "bats")
    own_world.env["LC_ALL"] = locale
    names = {
        "plain": "save_list keeps a-b",
        "signs": 'é → \\"a_b\\" (.*) {x} \\\\ \\$5 $HOME it\'s',
        "longer": "save_list keeps a-b!",
    }
    tests = [f'@test "{text}" {{\n  run touch ~/by-{name}\n}}\n' for name, text in names.items()]
    tests.append("function in_a_comment { # @test\n  run touch ~/by-comment\n}\n")
    own_world.write("tests/app.bats", "".join(tests))
    result = own_world.audit("bats", "tests")
    assert blamed(result) == {**names, "comment": "in_a_comment"}
    assert_reruns_alone(own_world, result, "plain" if locale == "C" else "signs")
