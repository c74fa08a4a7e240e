"""Matching the names of models and slices against the globs that an operator writes."""

from fnmatch import fnmatchcase


def any_glob(globs: tuple[str, ...], name: str) -> bool:
    """Only `*` and `?` are special, since model names hold brackets. No globs at all match every name."""
    return not globs or any(fnmatchcase(name, glob.replace("[", "[[]")) for glob in globs)


def names_model(globs: tuple[str, ...], model: str) -> bool:
    """Ollama's tag `:latest` may be written or left out."""
    bare = model.removesuffix(":latest")
    return any_glob(globs, model) or any_glob(globs, bare) or f"{bare}:latest" in globs
