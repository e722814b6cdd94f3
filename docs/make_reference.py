"""Writes the tables of arguments and measures in reference.md from the code's own."""

import re
from pathlib import Path

from sqlmine.calls import (
    bundles,
    companions,
    compare,
    evaluation,
    one_query,
    recommendations,
    recommender,
    recount,
    sequential_rules,
)

from sqlmine import MEASURES
from sqlmine.execution import follow_up
from sqlmine.options import Choice, Options

PAGE = Path(__file__).parent / "reference.md"
SHARED = Options.declared()
CALLS = {
    "discover": bundles.DiscoverOptions,
    "companions": companions.CompanionOptions,
    "recommender": recommender.RecommenderOptions,
    "sequential_rules": sequential_rules.SequenceOptions,
    "to_sql": one_query.QueryOptions,
    "Itemsets.rules": follow_up.RulesOfOptions,
    "Rules.recommend": recommendations.RecommendOptions,
    "Recommender.recommend": recommender.CompletionOptions,
    ".evaluate": evaluation.EvaluateOptions,
    ".recount": recount.RecountOptions,
    ".compare": compare.CompareOptions,
}


def table(*rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def described(arguments):
    rows = []
    for name, about in arguments.items():
        lead = f"{about.only.capitalize()} only. " if about.only else ""
        lead += f"{code(about.check.choices)}. " if isinstance(about.check, Choice) else ""
        rows.append([f"`{name}`", "" if about.default in (None, ()) else f"`{about.default!r}`", lead + about.help])
    return table(["argument", "default", "meaning"], *rows)


def by_group(arguments):
    groups = {}
    for name, about in arguments.items():
        groups.setdefault(about.group, {})[name] = about
    return groups


def arguments():
    return "\n".join(f"### {group}\n\n{described(members)}" for group, members in by_group(SHARED).items())


def calls():
    return "\n".join(f"### `{name}`\n\n{arguments_of(options)}" for name, options in CALLS.items())


def arguments_of(options):
    taken = options.arguments()
    own = {name: about for name, about in taken.items() if about is not SHARED.get(name)}
    parts = []
    for group, members in by_group(SHARED).items():
        shared = [name for name in members if name in taken and name not in own]
        refused = [name for name in members if name not in taken]
        if len(refused) < len(shared):
            parts.append(f"all of [{group}](#{group.lower()})" + f" but {code(refused)}" * bool(refused))
        elif shared:
            parts.append(code(shared))
    return f"Takes {'; '.join(parts)}.\n" + (f"\n{described(own)}" if own else "")


def measures():
    rows = [[code([name, *about.aliases]), about.meaning, f"`{about.formula}`"] for name, about in MEASURES.items()]
    return table(["measure", "meaning", "formula"], *rows)


def current_page():
    text = PAGE.read_text(encoding="utf-8")
    for part in (arguments, calls, measures):
        place = rf"(?s)(?<=<!-- {part.__name__} -->\n).*?(?=<!-- end -->)"
        text = re.sub(place, lambda _, part=part: part(), text, count=1)
    return text


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
