//! `throng bench`, on small inputs. No time is judged.

use serde_json::Value;

use crate::workspace::Workspace;

fn rows(workspace: &Workspace, options: &str) -> Vec<Value> {
    serde_json::from_str(&workspace.output(&format!("bench --quick --json {options}")).0).unwrap()
}

fn names(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn named<'a>(rows: &'a [Value], name: &str) -> &'a Value {
    let found: Vec<_> = rows.iter().filter(|row| row["name"] == name).collect();
    assert_eq!(found.len(), 1, "`{name}` in {:?}", names(rows));
    found[0]
}

#[test]
fn every_row_has_a_baseline_and_the_hardware() {
    let workspace = Workspace::new();
    let rows = rows(&workspace, "--backend cpu --threads 3,1");
    for name in ["congestion", "labels", "sort", "distance", "distance/fields=8", "radius", "tick", "tick/agents=500"] {
        let (row, serial) = (named(&rows, name), named(&rows, &format!("{name}/threads=1")));
        assert_eq!((&row["threads"], &serial["threads"], &row["hash"]), (&3.into(), &1.into(), &serial["hash"]));
    }
    for row in &rows {
        assert!(["ms", "baseline_ms"].iter().all(|key| row[key].as_f64().unwrap() > 0.0), "{row}");
        assert!(row["baseline"].is_string() && row["hardware"]["cpu"].is_string(), "{row}");
        assert!(row["backend"] == "cpu" && row["hardware"]["adapter"].is_null(), "{row}");
    }
    assert!(named(&rows, "labels")["floor_ms"].as_f64().unwrap() > 0.0);
    let tick = named(&rows, "tick");
    assert_eq!(tick["baseline"], "60 ticks of textbook PIBT");
    assert_eq!(tick["hash"], workspace.hash("--city 256 --agents 5000 --moves 4 --ticks 60"), "it times a real run");
}

#[test]
fn the_table_has_the_hardware_the_chosen_rows_and_the_verdict() {
    let (text, errors) = Workspace::new().output("bench --quick --backend cpu --threads 1 --only sort,labels");
    let rows = text.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next().filter(|it| !it.is_empty()));
    assert_eq!(rows.collect::<Vec<_>>(), ["labels", "sort"], "{text}");
    assert!(text.starts_with("CPU ") && text.contains("GB/s") && text.contains("none: the backend is cpu"), "{text}");
    assert!(text.ends_with("Checks passed: 4 of 4. No GPU was checked.\n"), "{text}");
    assert!(errors.lines().all(|line| line.contains("debug build")), "no progress goes to a pipe: {errors}");
}

#[test]
fn the_tick_rows_take_a_map_or_a_scenario() {
    let workspace = Workspace::new();
    workspace.write_open_map("open.map", 64, 64).write("own.toml", "goals = 'each'\nagents = 70\nmoves = 4");
    let options = "--backend cpu --threads 1 --only tick --map open.map --ticks 9";
    let sizes = rows(&workspace, &format!("{options} --agents 40,20"));
    assert_eq!(names(&sizes), ["tick/agents=20", "tick"]);
    assert_eq!(sizes[1]["hash"], workspace.hash("--map open.map --agents 40 --moves 4 --ticks 9"));
    let own = rows(&workspace, &format!("own.toml {options}"));
    assert_eq!(own[0]["hash"], workspace.hash("own.toml --map open.map --ticks 9"));
    assert!(own[0]["baseline"].as_str().unwrap().contains("on other work"), "{}", own[0]);
}

#[test]
fn bad_input_is_refused() {
    let workspace = Workspace::new();
    workspace.write("layers.toml", "layers = ['....', '....']").write("none.toml", "map = '....'\nticks = 0");
    workspace.write("one.toml", "map = '....'\ngoals = [[0, 0, 1, 0], [1, 0, 2, 0]]");
    for (options, cause) in [
        ("--threads 0", "thread count"),
        ("--only ticks", "possible values"),
        ("--agents 0", "--agents"),
        ("--map missing.map", "missing.map"),
        ("--map room.map --agents 1000", "more agents than tiles"),
        ("--map room.map --only sort", "for the tick rows"),
        ("layers.toml", "one layer"),
        ("none.toml", "no ticks"),
        ("one.toml", "two or more goals"),
    ] {
        let output = workspace.command(&format!("bench --backend cpu {options}")).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && output.stdout.is_empty(), "`{options}`: {errors}");
        assert!(errors.contains(cause), "`{options}`: {errors}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_only_the_gpu_backend_fails() {
    let workspace = Workspace::new();
    let run = |backend| {
        let mut command = workspace.command(&format!("bench --quick --only sort --backend {backend}"));
        command.env("VK_ICD_FILENAMES", "missing.json").env("VK_DRIVER_FILES", "missing.json").output().unwrap()
    };
    let (auto, gpu) = (run("auto"), run("gpu"));
    assert_eq!((auto.status.code(), gpu.status.code()), (Some(0), Some(2)));
    assert!(String::from_utf8_lossy(&auto.stdout).contains("GPU     none: "));
}

#[test]
#[cfg(feature = "gpu")]
fn a_gpu_is_checked_and_a_software_one_is_labelled() {
    let rows = rows(&Workspace::new(), "--threads 2");
    let Some(is_software) = rows[0]["hardware"]["adapter_is_software"].as_bool() else {
        return assert!(std::env::var_os("THRONG_REQUIRE_GPU").is_none(), "a GPU is required");
    };
    for name in ["congestion", "labels", "sort", "distance", "distance/fields=8", "tick"] {
        let row = named(&rows, &format!("{name}/{}", if is_software { "software-gpu" } else { "gpu" }));
        assert_eq!((&row["hash"], &row["is_software_gpu"]), (&named(&rows, name)["hash"], &is_software.into()));
    }
}
