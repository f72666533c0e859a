use super::*;

const MEAN: [&str; 3] = [REGRESSION, UNPRUNED, "stop.max_depth = 0"];

/// The mean of the targets that are trained on.
#[track_caller]
fn mean(csv: impl AsRef<[u8]>, setting: &str) -> f64 {
    let model = train(csv, &[&MEAN[..], &[setting]].concat());
    output(&model, &vec![0.0; model.features().len()])
}

#[test]
fn task() {
    assert_eq!(train(STEPS, &[REGRESSION]).classes(), None);
    assert_eq!(
        train(STEPS, &["data.task = 'classification'"]).classes().unwrap(),
        ["0", "2", "10", "14"]
    );
}

#[test]
fn test_and_validation_as_shares() {
    let model = train(
        noisy_classes(),
        &["data.test = 0.2", "data.validation = 0.25", "prune.method = 'rep'"],
    );
    let sets = model.metrics();
    let rows = [&sets.train, sets.validation.as_ref().unwrap(), sets.test.as_ref().unwrap()]
        .map(|set| set.rows);
    assert_eq!(rows, [120, 40, 40]);
}

#[test]
fn test_as_a_file() {
    let sandbox = Sandbox::new(STEPS, "");
    sandbox.write("test.csv", "x,y\n11,3\n79,9\n");
    let model = try_in(&sandbox, &[REGRESSION, UNPRUNED, "data.test = 'test.csv'"]).unwrap();
    assert_eq!(model.metrics().test.as_ref().unwrap().mae, Some((3.0 + 5.0) / 2.0));
}

#[test]
fn group() {
    // Each site has one target, so the training mean is one of the two only if sites stay whole.
    let rows = (0..20).map(|i| format!("{},{}\n", i * 7 % 23, ["north,0", "south,8"][i % 2]));
    let rows = format!("x,site,y\n{}", rows.collect::<String>());
    assert!([0.0, 8.0].contains(&mean(rows, "data.test = 0.5\ndata.group = 'site'")));
}

#[test]
fn time() {
    let rows = "day,x,y\n2024-03-01,5,30\n2024-01-01,9,1\n2024-04-01,2,50\n2024-02-01,7,3\n";
    assert_eq!(mean(rows, "data.test = 0.5\ndata.time = 'day'"), 2.0);
}

#[test]
fn ignore_and_features() {
    let features = |setting| {
        train("a,b,c,y\n5,1,7,p\n2,8,7.5,q\n", &[setting]).features().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(features("data.ignore = ['b']"), "a c");
    assert_eq!(features("data.features = ['c', 'a']"), "c a");
}

#[test]
fn weight_and_frequency() {
    let rows = "x,n,y\n5,3,0\n9,1,8\n";
    assert_eq!([mean(rows, "data.weight = 'n'"), mean(rows, "data.frequency = 'n'")], [2.0; 2]);
    let leaves =
        |key| train(rows, &[REGRESSION, UNPRUNED, "stop.min_samples_split = 4", key]).leaves();
    assert_eq!([leaves("data.weight = 'n'"), leaves("data.frequency = 'n'")], [1, 2]);
}

#[test]
fn filter() {
    assert_eq!(mean(STEPS, "data.filter = 'x > 45'"), 12.0);
}

#[test]
fn float() {
    assert_eq!(mean("x,y\n5,0.1\n9,0.1\n", "data.float = 'f32'"), f64::from(0.1_f32));
}

#[test]
fn missing_for_all_columns_and_for_one() {
    let rows = "x,y\n10,0\n21,0\n50,10\n62,10\n-999,10\n";
    let leaves = |setting| train(rows, &[REGRESSION, UNPRUNED, setting]).leaves();
    assert_eq!(leaves(""), 3);
    assert_eq!(leaves("data.missing = ['-999']"), 2);
    assert_eq!(leaves("data.columns.x.missing = ['-999']"), 2);
}

#[test]
fn delimiter_decimal_and_encoding() {
    assert_eq!(mean("x!y\n5!1\n9!3\n", "data.delimiter = '!'"), 2.0);
    assert_eq!(mean("x\ty\n5\t1,250\n9\t2,750\n", "data.decimal = ','"), 2.0);
    let model = train(b"x,y\n5,K\xf6ln\n9,Ulm\n", &["data.encoding = 'windows-1252'"]);
    assert_eq!(model.classes().unwrap(), ["Köln", "Ulm"]);
}

#[test]
fn column_type_labels_and_ordered() {
    let rows = counted(&[("1,a", 4), ("2,b", 4), ("3,a", 4)]);
    let model = |column| train(&rows, &[UNPRUNED, &format!("data.columns.x = {column}")]);
    assert_eq!(model("'number'").leaves(), 3);
    assert_eq!(model("{ type = 'category' }").leaves(), 2);
    assert_eq!(model("{ labels = ['3', '2', '1'] }").leaves(), 2);
    assert_eq!(model("{ labels = ['3', '2', '1'] }").levels("x").unwrap(), ["3", "2", "1"]);
    assert_eq!(model("{ labels = ['3', '2', '1'], ordered = true }").leaves(), 3);
    assert!(model("'u8'").to_rust().unwrap().contains("pub x: u8"));
}

#[test]
fn derive() {
    let rows = "x,y\n-9,far\n-1,near\n2,near\n8,far\n";
    assert_eq!(train(rows, &[UNPRUNED]).leaves(), 3);
    assert_eq!(train(rows, &[UNPRUNED, "data.derive.distance = 'abs(x)'"]).leaves(), 2);
}
