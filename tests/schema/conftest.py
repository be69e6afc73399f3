import pytest

from tfwire._core import DECLARED


@pytest.fixture(autouse=True)
def forget_what_was_declared():
    before = {name: list(classes) for name, classes in DECLARED.classes.items()}
    yield
    for name, classes in list(DECLARED.classes.items()):
        classes[:] = [c for c in classes if c in before.get(name, ()) or "tfwire" in c.__module__]
        if not classes:
            del DECLARED.classes[name]
