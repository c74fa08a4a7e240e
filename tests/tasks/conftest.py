from tests.store.conftest import in_empty_folder  # noqa: F401
