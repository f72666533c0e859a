//! Laws that hold for any rows: of hold-outs, folds and bootstraps, and that damaged files never panic.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::*;

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn request(input: Input) -> Request {
    Request::new(input, Placed::nowhere("y".into()))
}

/// Rows made from their ids: `x` is the id, and one in five is of the rare class.
fn dataset(ids: &[u32], edit: impl Fn(&mut Request)) -> Dataset {
    let table = Table::new()
        .numbers("x", ids.iter().copied())
        .numbers("unit", ids.iter().map(|id| id.isqrt()))
        .labels("colour", ids.iter().map(|id| format!("c{}", id / 150)))
        .labels("y", ids.iter().map(|id| if id % 5 == 0 { "rare" } else { "usual" }));
    let mut request = request(Input::Table(Arc::new(table)));
    request.columns = vec![(Placed::nowhere("x".into()), Declared::default())];
    edit(&mut request);
    load(&request).unwrap().train
}

fn plain(_: &mut Request) {}

fn grouped(request: &mut Request) {
    request.group = Some(Placed::nowhere("unit".into()));
}

fn timed(request: &mut Request) {
    request.time = Some(Placed::nowhere("unit".into()));
}

fn ids(count: u32) -> Vec<u32> {
    (0..count).collect()
}

fn folds_of(data: &Dataset, count: usize, seed: u64) -> Vec<Fold> {
    Folds::new(Rows { data, draws: &data.draws() }, count, seed).all()
}

fn fold_by_id(data: &Dataset, seed: u64) -> BTreeMap<u32, usize> {
    let folds = folds_of(data, 5, seed);
    let held = folds
        .iter()
        .zip(0..)
        .flat_map(|(fold, at)| fold.held_out.iter().map(move |draw| (draw.row, at)));
    held.map(|(row, fold)| (data.columns[0][row as usize] as u32, fold)).collect()
}

/// Both sides of a hold-out, of each fold and of some bags, as ids.
fn every_split(data: &Dataset, seed: u64) -> Vec<[BTreeSet<u32>; 2]> {
    let rows = |draws: Vec<Draw>| draws.iter().map(|draw| draw.row).collect();
    let draws = data.draws();
    let (bootstrap, mut rng) = (Bootstrap::new(Rows { data, draws: &draws }), rng(seed));
    let folds =
        folds_of(data, 5, seed).into_iter().map(|fold| (rows(fold.train), rows(fold.held_out)));
    let bags =
        (0..6).map(|_| bootstrap.draw(&mut rng)).map(|bag| (rows(bag.draws), rows(bag.out_of_bag)));
    let as_ids =
        |rows: Vec<u32>| rows.iter().map(|&row| data.columns[0][row as usize] as u32).collect();
    folds
        .chain(bags)
        .chain([hold_out(data, 0.3, seed)])
        .map(|(a, b)| [as_ids(a), as_ids(b)])
        .collect()
}

#[test]
fn folds_partition_the_rows_and_share_out_each_class() {
    for (rows, count) in [(2, 10), (14, 10), (14, 14), (203, 10), (500, 3)] {
        let data = dataset(&ids(rows), plain);
        let folds = folds_of(&data, count, 1);
        assert_eq!(folds.len(), count.min(data.len()));
        let held: BTreeSet<_> =
            folds.iter().flat_map(|fold| &fold.held_out).map(|draw| draw.row).collect();
        assert_eq!(held.len(), data.len());
        for fold in &folds {
            assert_eq!(fold.train.len() + fold.held_out.len(), data.len());
            assert!(fold.held_out.len().abs_diff(data.len() / folds.len()) <= 1);
            let rare =
                fold.held_out.iter().filter(|draw| data.targets[draw.row as usize] == 0.0).count();
            assert!(
                rare.abs_diff(fold.held_out.len() / 5) <= 1,
                "{rare} of {}",
                fold.held_out.len()
            );
        }
    }
    assert!(folds_of(&dataset(&[1], plain), 10, 0).is_empty());
}

#[test]
fn no_group_lies_on_both_sides_of_any_split() {
    for seed in 0..20 {
        let data = dataset(&ids(5 + 17 * seed as u32), grouped);
        for [train, held_out] in every_split(&data, seed) {
            let groups: BTreeSet<_> = train.iter().map(|id| id.isqrt()).collect();
            assert!(!train.is_empty() && held_out.iter().all(|id| !groups.contains(&id.isqrt())));
        }
    }
}

#[test]
fn held_out_times_follow_every_training_time() {
    let mut out_of_bag = 0;
    for seed in 0..20 {
        let splits = every_split(&dataset(&ids(40 + 17 * seed as u32), timed), seed);
        for [train, held_out] in &splits {
            assert!(held_out.iter().all(|id| id.isqrt() > train.last().unwrap().isqrt()));
        }
        assert!(splits[..5].iter().all(|[_, held_out]| !held_out.is_empty()));
        out_of_bag += splits[5..11].iter().filter(|[_, held_out]| !held_out.is_empty()).count();
    }
    assert!(out_of_bag > 40, "{out_of_bag} of 120 bags can be scored");
}

#[test]
fn reordering_rows_moves_none() {
    for edit in [plain, grouped, timed] {
        let mut shuffled = ids(400);
        shuffled.shuffle(&mut rng(3));
        assert_eq!(
            every_split(&dataset(&ids(400), edit), 7),
            every_split(&dataset(&shuffled, edit), 7)
        );
    }
}

#[test]
fn reordering_columns_moves_no_row_but_another_seed_does() {
    let reordered = |request: &mut Request| {
        request.features =
            Some(["x", "colour", "unit"].map(|name| Placed::nowhere(name.into())).into());
    };
    let before = fold_by_id(&dataset(&ids(300), plain), 0);
    assert_eq!(before, fold_by_id(&dataset(&ids(300), reordered), 0));
    let reseeded = fold_by_id(&dataset(&ids(300), plain), 1);
    assert!(before.iter().filter(|(id, fold)| reseeded[id] != **fold).count() > 200);
}

#[test]
fn appending_rows_moves_few() {
    for seed in 0..5 {
        // The new rows bring the label `c10`, which renumbers the levels after `c1`.
        let [before, after] =
            [1500, 1530].map(|rows| fold_by_id(&dataset(&ids(rows), plain), seed));
        let moved = before.iter().filter(|(id, fold)| after[id] != **fold).count();
        assert!(moved <= 30, "{moved} rows moved");
    }
}

#[test]
fn identical_rows_are_spread_over_the_folds() {
    let data = dataset(&[[1; 100], [2; 100]].concat(), plain);
    for fold in folds_of(&data, 4, 0) {
        let ones =
            fold.held_out.iter().filter(|draw| data.columns[0][draw.row as usize] == 1.0).count();
        assert!((12..=38).contains(&ones), "{ones} of 50");
    }
}

#[test]
fn bags_have_the_size_of_the_rows_and_their_copies_stay_together() {
    let data = dataset(&ids(1000), plain);
    let draws = data.draws();
    let bootstrap = Bootstrap::new(Rows { data: &data, draws: &draws });
    let bag = bootstrap.draw(&mut rng(0));
    assert_eq!(bag.draws.iter().map(|draw| draw.copies).sum::<u32>(), 1000);
    assert!((330..410).contains(&bag.out_of_bag.len()));
    for fold in Folds::new(Rows { data: &data, draws: &bag.draws }, 3, 0).all() {
        let mut all = [fold.train, fold.held_out].concat();
        all.sort_by_key(|draw| draw.row);
        assert_eq!(all, bag.draws);
    }
}

#[test]
fn no_damage_to_a_file_makes_reading_it_panic() {
    const CLEAN: &str = "x,c,t,w,y\n1.5,a,2024-01-02,1,p\n2,b,2024-01-03,2,q\n,\"a\",2024-01-04,0,p\n4,b,2024-01-05,1,\n";
    const PIECES: [&str; 28] = [
        ",",
        ";",
        "\t",
        "\"",
        "\"\"",
        "\n",
        "\r",
        " ",
        "\0",
        "é",
        "\u{feff}",
        "-",
        ".",
        "1e999",
        "NA",
        "Total",
        "sep=;\n",
        "y",
        "1,234",
        "9007199254740993",
        "5 kg",
        "²",
        "½ 3",
        ":",
        "/",
        "T25:61",
        ",,,,\n",
        "３",
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    let mut request = request(Input::file(&path));
    request.time = Some(Placed::nowhere("t".into()));
    request.weight = Some(Placed::nowhere("w".into()));
    request.test = Some(HeldOut::Fraction(Placed::nowhere(0.3)));
    std::fs::write(&path, CLEAN).unwrap();
    let schema = load(&request).unwrap().train.schema;
    let (mut rng, mut loaded) = (rng(0), 0);
    for _ in 0..1500 {
        let mut bytes = CLEAN.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..5) {
            let start = rng.random_range(0..=bytes.len());
            let end = bytes.len().min(start + *[0, 0, 1, 3, 40].choose(&mut rng).unwrap());
            bytes.splice(start..end, PIECES.choose(&mut rng).unwrap().bytes());
        }
        std::fs::write(&path, &bytes).unwrap();
        loaded += usize::from(load(&request).map_err(|error| error.to_string()).is_ok());
        let _ = stream_rows(&request.input, &schema, &[true; 2], Format::default(), |_| Ok(()));
        let _ = read_labelled(&request.input, &schema, &[true; 2], Format::default());
    }
    assert!((50..1400).contains(&loaded), "{loaded} files loaded");
}

#[test]
fn remembered_cells_agree_with_parsing_each_one() {
    let mut rng = rng(5);
    let mut cell = |row: usize| match row % 4 {
        0 => rng.random_range(-50..50).to_string(),
        1 => format!("{:.1}", rng.random_range(0.0..9.0)),
        2 => format!(" {:03} ", rng.random_range(0..20)),
        _ => rng.random_range(0.0..1e3_f64).to_string(),
    };
    let cells: Vec<_> = (0..4_000).map(&mut cell).collect();
    let table = Table::new().labels("x", &cells).labels("y", cells.iter().map(|_| "a"));
    let data = load(&request(Input::Table(Arc::new(table)))).unwrap().train;
    assert_eq!(data.len(), cells.len());
    for (value, &position) in data.columns[0].iter().zip(data.positions.as_ref().unwrap()) {
        assert_eq!(Ok(*value), cells[position as usize].trim().parse());
    }
}
