"""The examples for CI with the AOT cache that they are written for."""

from tests.cli import test_ci_examples
from tests.jvm.lab import jvm


class WithAotCache(test_ci_examples.GitHubAndDocker):
    older_flags = {}

    def setUp(self):
        super().setUp()
        self.java_home = jvm("x86_64-25").home
