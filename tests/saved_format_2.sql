-- Results as format 2 saves them, and their source. Every later release must load these unchanged.
CREATE TABLE lines (tid INTEGER, item VARCHAR, store VARCHAR, price INTEGER);
INSERT INTO lines VALUES
  (1, 'a', 'x', 1), (1, 'b', 'x', 2), (2, 'a', 'x', 1), (2, 'b', 'x', 2), (3, 'a', 'y', 1), (3, 'A', 'y', 3),
  (4, 'b', 'y', 2), (4, NULL, 'y', 0), (NULL, 'a', 'y', 1);
CREATE TABLE kinds (item VARCHAR, kind VARCHAR);
INSERT INTO kinds VALUES ('a', 'vowel'), ('A', 'vowel'), ('b', 'consonant');

CREATE TABLE rules (antecedent VARCHAR[], consequent VARCHAR[], count BIGINT, antecedent_count BIGINT, consequent_count
  BIGINT, support DOUBLE, confidence DOUBLE, lift DOUBLE, leverage DOUBLE, conviction DOUBLE, phi DOUBLE, p_value
  DOUBLE, value BIGINT);
INSERT INTO rules VALUES
  (['a'], ['b'], 2, 3, 3, '0.5', '0.6666666666666666', '0.8888888888888888', '-0.0625', '0.75', '-0.3333333333333333', '1.0', 6),
  (['b'], ['a'], 2, 3, 3, '0.5', '0.6666666666666666', '0.8888888888888888', '-0.0625', '0.75', '-0.3333333333333333', '1.0', 6);
COMMENT ON TABLE rules IS '{"sqlmine_format": 2, "run": {"kind": "rules", "per": [], "order": [["lift",
  "DESC"], ["antecedent", "ASC"], ["consequent", "ASC"]], "facts": {"baskets": 4, "groups": 1, "items": 3,
  "null_tid_rows": 1, "null_item_rows": 1, "case_variants": [["A", "a"]]}, "parameters": {"min_count": 2,
  "contains": ["a", "z"], "measures": ["phi"], "max_p": 1.0, "correction": "none", "value": "price",
  "memory_limit": 1000000000, "min_confidence": 0.5}, "passes": [{"k": 1, "method": "items", "candidates": 3,
  "frequent": 2, "estimated_rows": null, "actual_rows": null, "seconds": 0.21517205600002853, "joined": 3,
  "reason": "", "plan": "items"}, {"k": 2, "method": "packed_tid", "candidates": 1, "frequent": 1, "estimated_rows": 1,
  "actual_rows": 1, "seconds": 0.08639689599976919, "joined": 1,
  "reason": "strings costs 0.00 of pairs; in strings of bits", "plan": "strings"}], "rules_checked": 2,
  "seconds": 1.177125025999885,
  "notes": ["Thresholds: min_count=2, min_confidence=0.5 (the default), max_p=1 with correction=''none''.",
  "Not in the source: ''z''.", "Mined in DuckDB (compute=''database'')."], "has_taxonomy": false, "has_labels": false,
  "source": "lines", "source_tables": [["memory", "main", "lines"]], "details": {}}, "columns": [{"name": "antecedent",
  "kind": "text", "is_list": true, "type": "VARCHAR"}, {"name": "consequent", "kind": "text", "is_list": true,
  "type": "VARCHAR"}, {"name": "count", "kind": "integer", "is_list": false, "type": "BIGINT"},
  {"name": "antecedent_count", "kind": "integer", "is_list": false, "type": "BIGINT"}, {"name": "consequent_count",
  "kind": "integer", "is_list": false, "type": "BIGINT"}, {"name": "support", "kind": "float", "is_list": false,
  "type": "DOUBLE"}, {"name": "confidence", "kind": "float", "is_list": false, "type": "DOUBLE"}, {"name": "lift",
  "kind": "float", "is_list": false, "type": "DOUBLE"}, {"name": "leverage", "kind": "float", "is_list": false,
  "type": "DOUBLE"}, {"name": "conviction", "kind": "float", "is_list": false, "type": "DOUBLE"}, {"name": "phi",
  "kind": "float", "is_list": false, "type": "DOUBLE"}, {"name": "p_value", "kind": "float", "is_list": false,
  "type": "DOUBLE"}, {"name": "value", "kind": "integer", "is_list": false, "type": "BIGINT"}], "rows": 2,
  "mined_at": null}';

CREATE TABLE per_store (store VARCHAR, itemset VARCHAR[], length INTEGER, count BIGINT, support DOUBLE);
INSERT INTO per_store VALUES
  ('x', ['a', 'b'], 2, 2, '1.0'),
  ('y', ['A', 'a'], 2, 1, '0.5'),
  ('x', ['b'], 1, 2, '1.0'),
  ('y', ['b'], 1, 1, '0.5'),
  ('x', ['a'], 1, 2, '1.0'),
  ('y', ['a'], 1, 1, '0.5'),
  ('y', ['A'], 1, 1, '0.5');
COMMENT ON TABLE per_store IS '{"sqlmine_format": 2, "run": {"kind": "itemsets", "per": ["store"], "order": [["store",
  "ASC"], ["count", "DESC"], ["itemset", "ASC"]], "facts": {"baskets": 4, "groups": 2, "items": 3, "null_tid_rows": 1,
  "null_item_rows": 1, "case_variants": [["A", "a"]]}, "parameters": {"min_count": 1, "per": ["store"]},
  "passes": [{"k": 1, "method": "items", "candidates": 6, "frequent": 5, "estimated_rows": null, "actual_rows": null,
  "seconds": 0.08674374499969417, "joined": 6, "reason": "", "plan": "items"}, {"k": 2, "method": "packed_tid",
  "candidates": 4, "frequent": 2, "estimated_rows": 4, "actual_rows": 2, "seconds": 0.045906936999926984, "joined": 4,
  "reason": "strings costs 0.00 of pairs; in strings of bits", "plan": "strings"}], "rules_checked": null,
  "seconds": 0.23537191600007645, "notes": ["Thresholds: min_count=1.", "Mined in DuckDB (compute=''database'')."],
  "has_taxonomy": false, "has_labels": false, "source": "lines", "source_tables": [["memory", "main", "lines"]],
  "details": {}}, "columns": [{"name": "store", "kind": "text", "is_list": false, "type": "VARCHAR"},
  {"name": "itemset", "kind": "text", "is_list": true, "type": "VARCHAR"}, {"name": "length", "kind": "integer",
  "is_list": false, "type": "INTEGER"}, {"name": "count", "kind": "integer", "is_list": false, "type": "BIGINT"},
  {"name": "support", "kind": "float", "is_list": false, "type": "DOUBLE"}], "rows": 7, "mined_at": null}';

CREATE TABLE with_taxonomy (antecedent VARCHAR[], consequent VARCHAR[], count BIGINT, antecedent_count BIGINT,
  consequent_count BIGINT, support DOUBLE, confidence DOUBLE, lift DOUBLE, leverage DOUBLE, conviction DOUBLE);
INSERT INTO with_taxonomy VALUES
  (['a'], ['b'], 2, 3, 3, '0.5', '0.6666666666666666', '0.8888888888888888', '-0.0625', '0.75'),
  (['kind=vowel'], ['b'], 2, 3, 3, '0.5', '0.6666666666666666', '0.8888888888888888', '-0.0625', '0.75');
COMMENT ON TABLE with_taxonomy IS '{"sqlmine_format": 2, "run": {"kind": "rules", "per": [], "order": [["lift",
  "DESC"], ["antecedent", "ASC"], ["consequent", "ASC"]], "facts": {"baskets": 4, "groups": 1, "items": 5,
  "null_tid_rows": 2, "null_item_rows": 1, "case_variants": [["A", "a"]]}, "parameters": {"min_count": 2,
  "consequent_only": ["b"], "min_confidence": 0.5}, "passes": [{"k": 1, "method": "items", "candidates": 5,
  "frequent": 4, "estimated_rows": null, "actual_rows": null, "seconds": 0.11856848500019623, "joined": 5,
  "reason": "", "plan": "items"}, {"k": 2, "method": "packed_tid", "candidates": 6, "frequent": 4, "estimated_rows": 6,
  "actual_rows": 6, "seconds": 0.07028399599994373, "joined": 6,
  "reason": "strings costs 0.00 of pairs; in strings of bits", "plan": "strings"}], "rules_checked": 2,
  "seconds": 0.4359694419999869, "notes": ["Thresholds: min_count=2, min_confidence=0.5 (the default).",
  "Mined in DuckDB (compute=''database'')."], "has_taxonomy": true, "has_labels": false, "source": "lines",
  "source_tables": [["memory", "main", "lines"], ["memory", "main", "kinds"]], "details": {}},
  "columns": [{"name": "antecedent", "kind": "text", "is_list": true, "type": "VARCHAR"}, {"name": "consequent",
  "kind": "text", "is_list": true, "type": "VARCHAR"}, {"name": "count", "kind": "integer", "is_list": false,
  "type": "BIGINT"}, {"name": "antecedent_count", "kind": "integer", "is_list": false, "type": "BIGINT"},
  {"name": "consequent_count", "kind": "integer", "is_list": false, "type": "BIGINT"}, {"name": "support",
  "kind": "float", "is_list": false, "type": "DOUBLE"}, {"name": "confidence", "kind": "float", "is_list": false,
  "type": "DOUBLE"}, {"name": "lift", "kind": "float", "is_list": false, "type": "DOUBLE"}, {"name": "leverage",
  "kind": "float", "is_list": false, "type": "DOUBLE"}, {"name": "conviction", "kind": "float", "is_list": false,
  "type": "DOUBLE"}], "rows": 2, "mined_at": null}';

CREATE TABLE recommendations (tid INTEGER, item VARCHAR, rank BIGINT, confidence DOUBLE, lift DOUBLE, antecedent
  VARCHAR[]);
INSERT INTO recommendations VALUES
  (3, 'b', 1, '0.6666666666666666', '0.8888888888888888', ['a']),
  (4, 'a', 1, '0.6666666666666666', '0.8888888888888888', ['b']);
COMMENT ON TABLE recommendations IS '{"sqlmine_format": 2, "run": {"kind": "recommendations", "per": [],
  "order": [["tid", "ASC"], ["rank", "ASC"]], "facts": {"baskets": 4, "groups": 1, "items": 3, "null_tid_rows": 1,
  "null_item_rows": 1, "case_variants": [["A", "a"]]}, "parameters": {}, "passes": [], "rules_checked": null,
  "seconds": 0.23763068400012344,
  "notes": ["Served 2 of 4 carts. No rule adds an item to the others; sqlmine.recommender serves every cart."],
  "has_taxonomy": false, "has_labels": false, "source": "lines", "source_tables": [["memory", "main",
  "lines"], ["memory", "main", "lines"]], "details": {}}, "columns": [{"name": "tid", "kind": "integer",
  "is_list": false, "type": "INTEGER"}, {"name": "item", "kind": "text", "is_list": false, "type": "VARCHAR"},
  {"name": "rank", "kind": "integer", "is_list": false, "type": "BIGINT"}, {"name": "confidence", "kind": "float",
  "is_list": false, "type": "DOUBLE"}, {"name": "lift", "kind": "float", "is_list": false, "type": "DOUBLE"},
  {"name": "antecedent", "kind": "text", "is_list": true, "type": "VARCHAR"}], "rows": 2, "mined_at": null}';

CREATE TABLE baskets (tid INTEGER);
INSERT INTO baskets VALUES
  (2),
  (1);
COMMENT ON TABLE baskets IS '{"sqlmine_format": 2, "run": {"kind": "baskets", "per": [], "order": [["tid", "ASC"]],
  "facts": {"baskets": 4, "groups": 1, "items": 3, "null_tid_rows": 1, "null_item_rows": 1, "case_variants": [["A",
  "a"]]}, "parameters": {"contains": ["a", "b"]}, "passes": [], "rules_checked": null, "seconds": 0.060521604000314255,
  "notes": [], "has_taxonomy": false, "has_labels": false, "source": "lines", "source_tables": [["memory", "main",
  "lines"], ["memory", "main", "lines"]], "details": {}}, "columns": [{"name": "tid", "kind": "integer",
  "is_list": false, "type": "INTEGER"}], "rows": 2, "mined_at": null}';

CREATE TABLE history (itemset VARCHAR[], length INTEGER, count BIGINT, support DOUBLE, mined_at TIMESTAMP WITH TIME
  ZONE);
INSERT INTO history VALUES
  (['a'], 1, 3, '0.75', '2027-01-02 17:11:32.357316+00:00'),
  (['b'], 1, 3, '0.75', '2027-01-02 17:11:32.357316+00:00'),
  (['a', 'b'], 2, 2, '0.5', '2027-01-02 17:11:32.357316+00:00'),
  (['a'], 1, 3, '0.75', '2027-01-02 17:11:32.444548+00:00'),
  (['b'], 1, 3, '0.75', '2027-01-02 17:11:32.444548+00:00');
COMMENT ON TABLE history IS '{"sqlmine_format": 2, "run": {"kind": "itemsets", "per": [], "order": [["count",
  "DESC"], ["itemset", "ASC"]], "facts": {"baskets": 4, "groups": 1, "items": 3, "null_tid_rows": 1,
  "null_item_rows": 1, "case_variants": [["A", "a"]]}, "parameters": {"min_count": 3, "max_length": 1},
  "passes": [{"k": 1, "method": "items", "candidates": 3, "frequent": 2, "estimated_rows": null, "actual_rows": null,
  "seconds": 0.0666631890003373, "joined": 3, "reason": "", "plan": "items"}], "rules_checked": null,
  "seconds": 0.13501248500006113, "notes": ["Thresholds: min_count=3, max_length=1.",
  "Mined in DuckDB (compute=''database'')."], "has_taxonomy": false, "has_labels": false, "source": "lines",
  "source_tables": [["memory", "main", "lines"]], "details": {}}, "columns": [{"name": "itemset", "kind": "text",
  "is_list": true, "type": "VARCHAR"}, {"name": "length", "kind": "integer", "is_list": false, "type": "INTEGER"},
  {"name": "count", "kind": "integer", "is_list": false, "type": "BIGINT"}, {"name": "support", "kind": "float",
  "is_list": false, "type": "DOUBLE"}], "rows": 2, "mined_at": "2027-01-02 17:11:32.444548+00:00"}';
