//! The classic algorithms on the examples that their textbooks use.

pub mod common;

use common::Sandbox;

fn rules(sandbox: &Sandbox) -> String {
    sandbox.ok(&["show", "spec.toml", "--format", "rules"])
}

/// Cendrowska (1987): every combination of four attributes, labelled by her rules.
fn contact_lenses() -> String {
    let mut csv = String::from("age,prescription,astigmatic,tears,lenses\n");
    for age in ["young", "pre-presbyopic", "presbyopic"] {
        for prescription in ["myope", "hypermetrope"] {
            for astigmatic in ["no", "yes"] {
                for tears in ["reduced", "normal"] {
                    let lenses = match (age, prescription, astigmatic, tears) {
                        (.., "reduced") | ("presbyopic", "myope", "no", _) => "none",
                        (_, _, "no", _) => "soft",
                        ("young", ..) | (_, "myope", ..) => "hard",
                        _ => "none",
                    };
                    csv += &format!("{age},{prescription},{astigmatic},{tears},{lenses}\n");
                }
            }
        }
    }
    csv
}

#[test]
fn id3_grows_quinlans_weather_tree() {
    let sandbox = Sandbox::with_dataset("weather", "target = 'play'\n[model]\nalgorithm = 'id3'");
    insta::assert_snapshot!(rules(&sandbox));
}

#[test]
fn c45_grows_the_weather_tree_with_humidity_cut_at_75() {
    let sandbox =
        Sandbox::with_dataset("weather_numeric", "target = 'play'\n[model]\nalgorithm = 'c45'");
    insta::assert_snapshot!(rules(&sandbox));
}

#[test]
fn id3_grows_the_nine_leaves_of_the_contact_lens_tree() {
    let sandbox = Sandbox::new(contact_lenses(), "target = 'lenses'\n[model]\nalgorithm = 'id3'");
    insta::assert_snapshot!(rules(&sandbox));
}

#[test]
fn c45_keeps_four_leaves_of_the_contact_lens_tree() {
    let sandbox = Sandbox::new(contact_lenses(), "target = 'lenses'\n[model]\nalgorithm = 'c45'");
    insta::assert_snapshot!(rules(&sandbox));
}

#[test]
fn levels_that_no_row_has_share_one_leaf_that_answers_as_its_parent() {
    let rows = "a,p,yes\na,p,yes\na,q,no\nb,p,no\nb,p,no\nb,p,no\nb,q,no\nb,r,no\nb,s,no\nc,r,yes\nc,s,yes\nc,q,yes\n";
    let sandbox =
        Sandbox::new(format!("first,second,y\n{rows}"), "target = 'y'\n[model]\nalgorithm = 'id3'");
    assert_eq!(sandbox.json(&["train", "spec.toml", "--json"])["leaves"], 5);
    sandbox.write("rows.csv", "first,second\na,r\na,s\n");
    let answer = format!("yes,{},{}", 1.0 / 3.0, 2.0 / 3.0);
    let answers = sandbox.ok(&["predict", "spec.toml", "rows.csv", "--proba"]);
    assert_eq!(answers.lines().skip(1).collect::<Vec<_>>(), [&answer, &answer]);
}

#[test]
fn winnowing_drops_a_column_of_noise() {
    let row = |n: u64| {
        let hash = |salt: u64| {
            (n + salt)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(29)
                .wrapping_mul(0xbf58_476d_1ce4_e5b9)
                >> 40
        };
        let (signal, is_flipped) = (hash(0) % 2 == 0, hash(1000) % 4 == 0);
        format!(
            "{signal},n{},{}\n",
            hash(2000) % 10,
            if signal == is_flipped { "no" } else { "yes" }
        )
    };
    let csv = format!("signal,noise,y\n{}", (0..300).map(row).collect::<String>());
    let sandbox =
        Sandbox::new(csv, "target = 'y'\n[model]\nalgorithm = 'c50'\n[[prune]]\nmethod = 'none'");
    let leaves = |winnow| {
        sandbox.json(&["train", "spec.toml", "--json", "--set", winnow])["leaves"].as_u64()
    };
    assert!(leaves("model.winnow=false") > Some(2));
    assert_eq!(leaves("model.winnow=true"), Some(2));
}
