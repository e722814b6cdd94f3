"""The `discover` command."""

from sqlmine.commands.builders import build_source_command
from sqlmine.features.discover.steps import DiscoverOptions, discover

discover_command = build_source_command(
    "discover",
    discover,
    DiscoverOptions,
    """Find the items that belong together. Start here.

    SOURCE is a file or glob, or with --db a table, view or SELECT. There is no threshold to choose.
    A bundle is in more baskets than basket sizes explain, and than any split of it into two parts
    explains. It is found in one half of the baskets and confirmed in the other. Small data is
    tested on all baskets, with a stricter correction.

    \b
    Examples:
      sqlmine discover orders.csv --tid order_id --item product
      sqlmine discover sales.order_lines --db warehouse.duckdb --tid order_id --item sku \\
          --labels product_name --customer customer_id --output bundles.csv
    """,
)
