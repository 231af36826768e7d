//! Damaged entries of `VRMC_node_constraint`.

use serde_json::{Value, json};

use crate::file::{File, assert_says};

/// Node 0 copies node 1, node 1 has `constraint`, and node 2 is its child.
fn file(constraint: Value) -> File {
    let of = |constraint| json!({ "VRMC_node_constraint": { "constraint": constraint } });
    let mut file = File::with_nodes(json!([
        { "extensions": of(json!({ "rotation": { "source": 1 } })) },
        { "extensions": of(constraint), "children": [2] },
        {},
    ]));
    file.json["extensionsRequired"] = json!(["VRMC_node_constraint"]);
    file
}

#[test]
fn a_damaged_entry_costs_only_itself() {
    for (constraint, words) in [
        (json!({ "roll": { "source": 9, "rollAxis": "X" } }), "source: there is no nodes[9]"),
        (json!({ "roll": { "source": 2, "rollAxis": "W" } }), "roll > rollAxis"),
        (json!({ "aim": { "source": 2 } }), "aimAxis: this is required"),
        (json!({ "rotation": { "source": 2, "weight": 2 } }), "weight: this must be from 0 to 1"),
        (json!({ "rotation": { "source": 1 } }), "the source is the node itself"),
        (json!({ "rotation": { "source": 0 } }), "closes a circle"),
        (json!({ "roll": {}, "aim": {} }), "one of roll, aim and rotation"),
        (json!(7), "expected an object"),
    ] {
        let (model, warning) = file(constraint).model_and_warning();
        assert_says(&warning, "nodes[1] > extensions > VRMC_node_constraint");
        assert_says(&warning, words);
        assert!(matches!(model.node_constraints(), [(0, _)]));
    }
}

#[test]
fn aiming_at_a_node_does_not_depend_on_its_rotation() {
    for source in [0, 2] {
        let model = file(json!({ "aim": { "source": source, "aimAxis": "PositiveY" } })).model();
        assert_eq!(model.node_constraints().len(), 2);
    }
}
