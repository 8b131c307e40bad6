"""From an expression cohort to a small gene panel, with an accuracy that holds on new patients."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from genequorum.estimators import PanelClassifier, PanelRegressor, PanelSurvival, SearchSelector
    from genequorum.model.frozen import load_model
    from genequorum.results.load import load_results

__all__ = [
    "PanelClassifier",
    "PanelRegressor",
    "PanelSurvival",
    "SearchSelector",
    "load_model",
    "load_results",
]
_HOMES = {"load_model": "model.frozen", "load_results": "results.load"}


def __getattr__(name: str) -> Any:
    # scikit-learn takes a second to import, and every job imports this package.
    if name in __all__:
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'estimators')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
