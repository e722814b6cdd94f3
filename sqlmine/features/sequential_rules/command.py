"""The `sequential-rules` command."""

from sqlmine.commands.builders import build_source_command
from sqlmine.features.sequential_rules.steps import SequenceOptions, sequential_rules

sequential_rules_command = build_source_command(
    "sequential-rules",
    sequential_rules,
    SequenceOptions,
    """Find what customers buy next, such as {printer} → {ink}.

    A visit is a customer's rows at one time. A rule counts the visits that contain its antecedent
    and are followed by its consequent. With no threshold, the result is the one-item rules with the
    strongest evidence that the order of visits matters.

    \b
    Example:
      sqlmine sequential-rules orders.csv --customer customer_id --time day --item product \\
          --within "30 days" --min-count 20 --min-confidence 0.2
    """,
)
