-- Results as format 1 saves them, and their source. Every later release must load these unchanged.
CREATE TABLE itemsets (itemset VARCHAR[], length INTEGER, count BIGINT, support DOUBLE);
INSERT INTO itemsets VALUES (['a'], 1, 3, 0.75), (['b'], 1, 3, 0.75), (['a', 'b'], 2, 2, 0.5);
COMMENT ON TABLE itemsets IS '{"sqlmine_format": 1, "kind": "itemsets", "per": [],
  "order": [["count", "DESC"], ["itemset", "ASC"]],
  "facts": {"baskets": 4, "groups": 1, "items": 3, "null_tid_rows": 0, "null_item_rows": 0, "case_variants": []},
  "parameters": {"min_count": 2},
  "passes": [
    {"k": 1, "method": "items", "candidates": 3, "frequent": 2, "estimated_rows": null, "actual_rows": null,
     "seconds": 0.01, "joined": 3, "reason": ""},
    {"k": 2, "method": "pairs", "candidates": 1, "frequent": 1, "estimated_rows": 2, "actual_rows": null,
     "seconds": 0.01, "joined": 1, "reason": ""}],
  "rules_checked": null, "seconds": 0.05, "notes": [], "has_taxonomy": false,
  "source": "lines", "source_tables": [["shop", "main", "lines"]]}';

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
COMMENT ON TABLE rules IS '{"sqlmine_format": 1, "kind": "rules", "per": [], "order": [["lift", "DESC"], ["antecedent",
  "ASC"], ["consequent", "ASC"]], "facts": {"baskets": 4, "groups": 1, "items": 3, "null_tid_rows": 1,
  "null_item_rows": 1, "case_variants": [["A", "a"]]}, "parameters": {"min_count": 2, "min_confidence": 0.5,
  "contains": ["a", "z"], "max_p": 1.0, "correction": "none", "measures": ["phi"], "value": "price",
  "memory_limit": 1000000000, "switch_pass": 2, "packed": false}, "passes": [{"k": 1, "method": "items",
  "candidates": 3, "frequent": 2, "estimated_rows": null, "actual_rows": null, "seconds": 0.04810704600004101,
  "joined": 3, "reason": ""}, {"k": 2, "method": "apriori_tid", "candidates": 1, "frequent": 1, "estimated_rows": 2,
  "actual_rows": 2, "seconds": 0.022179004000008717, "joined": 1, "reason": "switch_pass is 2"}], "rules_checked": 2,
  "seconds": 0.26553995400013264, "notes": ["Not in the source: ''z''."], "has_taxonomy": false, "source": "lines",
  "source_tables": [["memory", "main", "lines"]]}';

CREATE TABLE per_store (store VARCHAR, itemset VARCHAR[], length INTEGER, count BIGINT, support DOUBLE);
INSERT INTO per_store VALUES
  ('x', ['a', 'b'], 2, 2, '1.0'),
  ('y', ['A', 'a'], 2, 1, '0.5'),
  ('x', ['b'], 1, 2, '1.0'),
  ('y', ['b'], 1, 1, '0.5'),
  ('x', ['a'], 1, 2, '1.0'),
  ('y', ['a'], 1, 1, '0.5'),
  ('y', ['A'], 1, 1, '0.5');
COMMENT ON TABLE per_store IS '{"sqlmine_format": 1, "kind": "itemsets", "per": ["store"], "order": [["store",
  "ASC"], ["count", "DESC"], ["itemset", "ASC"]], "facts": {"baskets": 4, "groups": 2, "items": 3, "null_tid_rows": 1,
  "null_item_rows": 1, "case_variants": [["A", "a"]]}, "parameters": {"min_count": 1, "per": ["store"]},
  "passes": [{"k": 1, "method": "items", "candidates": 3, "frequent": 5, "estimated_rows": null, "actual_rows": null,
  "seconds": 0.022568394000018088, "joined": 3, "reason": ""}, {"k": 2, "method": "packed_tid", "candidates": 4,
  "frequent": 2, "estimated_rows": 4, "actual_rows": 2, "seconds": 0.016537595000045258, "joined": 4,
  "reason": "3 pairs in baskets against 4 rows of words; in strings of bits"}], "rules_checked": null,
  "seconds": 0.060404174000041166, "notes": [], "has_taxonomy": false, "source": "lines", "source_tables": [["memory",
  "main", "lines"]]}';

CREATE TABLE with_taxonomy (antecedent VARCHAR[], consequent VARCHAR[], count BIGINT, antecedent_count BIGINT,
  consequent_count BIGINT, support DOUBLE, confidence DOUBLE, lift DOUBLE, leverage DOUBLE, conviction DOUBLE);
INSERT INTO with_taxonomy VALUES
  (['a'], ['b'], 2, 3, 3, '0.5', '0.6666666666666666', '0.8888888888888888', '-0.0625', '0.75'),
  (['kind=vowel'], ['b'], 2, 3, 3, '0.5', '0.6666666666666666', '0.8888888888888888', '-0.0625', '0.75');
COMMENT ON TABLE with_taxonomy IS '{"sqlmine_format": 1, "kind": "rules", "per": [], "order": [["lift",
  "DESC"], ["antecedent", "ASC"], ["consequent", "ASC"]], "facts": {"baskets": 4, "groups": 1, "items": 5,
  "null_tid_rows": 2, "null_item_rows": 1, "case_variants": [["A", "a"]]}, "parameters": {"min_count": 2,
  "min_confidence": 0.5, "consequent_only": ["b"]}, "passes": [{"k": 1, "method": "items", "candidates": 5,
  "frequent": 4, "estimated_rows": null, "actual_rows": null, "seconds": 0.024763271999972858, "joined": 5,
  "reason": ""}, {"k": 2, "method": "packed_tid", "candidates": 6, "frequent": 4, "estimated_rows": 6,
  "actual_rows": 6, "seconds": 0.0169720479998432, "joined": 6,
  "reason": "14 pairs in baskets against 6 rows of words; in strings of bits"}], "rules_checked": 2,
  "seconds": 0.08861257400008071, "notes": [], "has_taxonomy": true, "source": "lines", "source_tables": [["memory",
  "main", "lines"], ["memory", "main", "kinds"]]}';

CREATE TABLE recommendations (tid INTEGER, item VARCHAR, rank BIGINT, confidence DOUBLE, lift DOUBLE, antecedent
  VARCHAR[]);
INSERT INTO recommendations VALUES
  (3, 'b', 1, '0.6666666666666666', '0.8888888888888888', ['a']),
  (4, 'a', 1, '0.6666666666666666', '0.8888888888888888', ['b']);
COMMENT ON TABLE recommendations IS '{"sqlmine_format": 1, "kind": "recommendations", "per": [], "order": [["tid",
  "ASC"], ["rank", "ASC"]], "facts": {"baskets": 4, "groups": 1, "items": 3, "null_tid_rows": 1, "null_item_rows": 1,
  "case_variants": [["A", "a"]]}, "parameters": {"min_count": 2, "min_confidence": 0.5, "contains": ["a", "z"],
  "max_p": 1.0, "correction": "none", "measures": ["phi"], "value": "price", "memory_limit": 1000000000,
  "switch_pass": 2, "packed": false}, "passes": [], "rules_checked": null, "seconds": 0.042512333999866314,
  "notes": [], "has_taxonomy": false, "source": null, "source_tables": [["memory", "main", "lines"], ["memory", "main",
  "lines"]]}';

CREATE TABLE baskets (tid INTEGER);
INSERT INTO baskets VALUES
  (2),
  (1);
COMMENT ON TABLE baskets IS '{"sqlmine_format": 1, "kind": "baskets", "per": [], "order": [["tid", "ASC"]],
  "facts": {"baskets": 4, "groups": 1, "items": 3, "null_tid_rows": 1, "null_item_rows": 1, "case_variants": [["A",
  "a"]]}, "parameters": {"min_count": 2, "min_confidence": 0.5, "contains": ["a", "z"], "max_p": 1.0,
  "correction": "none", "measures": ["phi"], "value": "price", "memory_limit": 1000000000, "switch_pass": 2,
  "packed": false}, "passes": [], "rules_checked": null, "seconds": 0.012548158000072362, "notes": [],
  "has_taxonomy": false, "source": null, "source_tables": [["memory", "main", "lines"], ["memory", "main", "lines"]]}';
