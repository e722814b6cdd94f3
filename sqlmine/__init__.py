"""Frequent itemsets and association rules, mined by SQL inside the database that holds the data."""

from sqlmine.errors import EngineError, InputError, LimitError, SqlmineError
from sqlmine.features.companions.steps import companions
from sqlmine.features.discover.steps import Bundles, discover
from sqlmine.features.generate.generator import generate
from sqlmine.features.patterns.api import Itemsets, Rules, association_rules, frequent_itemsets
from sqlmine.features.recommender.api import Recommender, recommender
from sqlmine.features.sequential_rules.steps import SequentialRules, sequential_rules
from sqlmine.features.substitutes.steps import substitutes
from sqlmine.features.to_sql.steps import to_sql
from sqlmine.features.transactions.steps import Transactions
from sqlmine.measures import MEASURES
from sqlmine.results.loading import load
from sqlmine.results.result import Result

__version__ = "0.3.0"

__all__ = [
    "MEASURES",
    "Bundles",
    "EngineError",
    "InputError",
    "Itemsets",
    "LimitError",
    "Recommender",
    "Result",
    "Rules",
    "SequentialRules",
    "SqlmineError",
    "Transactions",
    "association_rules",
    "companions",
    "discover",
    "frequent_itemsets",
    "generate",
    "load",
    "recommender",
    "sequential_rules",
    "substitutes",
    "to_sql",
]
