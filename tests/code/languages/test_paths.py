import pytest

from okf.code.languages.paths import is_test_path


@pytest.mark.parametrize("path", ["spec/cart.py", "gems/a/spec/helper.rb", "test/kit.py", "a/tests/kit.py"])
def test_what_lies_in_a_folder_of_tests_is_test_code(path):
    assert is_test_path(path)


@pytest.mark.parametrize("path", ["django/test/client.py", "openapi/spec/models.py", "src/contest.py"])
def test_a_python_package_s_own_test_or_spec_folder_is_not(path):
    assert not is_test_path(path)
