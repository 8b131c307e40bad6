"""From an expression cohort to a small gene panel, with an accuracy that holds on new patients."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from genequorum.estimators import PanelClassifier, SearchSelector

__all__ = ["PanelClassifier", "SearchSelector"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes a second to import, and every job imports this package.
    if name in __all__:
        from genequorum import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
