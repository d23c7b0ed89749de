//! Writes C that calls every function of the header with each of its arguments spoiled in turn.

use std::fmt::Write;

/// For each kind of handle, a sound one and one of another kind, as `misuse.c` names them.
const HANDLES: [(&str, &str, &str); 8] = [
    ("ThrongSim", "sim", "snapshot"),
    ("ThrongTarget", "sim", "seam"),
    ("ThrongSnapshot", "snapshot", "sim"),
    ("ThrongReplay", "replay", "sim"),
    ("ThrongPacket", "packet", "sim"),
    ("ThrongSeam", "seam", "packet"),
    ("ThrongSmoother", "smoother", "seam"),
    ("ThrongAreas", "areas", "smoother"),
];

/// An argument that passes the checks of the boundary, and bad ones with the errors that they must give.
struct Argument {
    sound: String,
    bad: Vec<(&'static str, &'static str)>,
}

pub fn bad_calls(header: &str) -> String {
    let mut calls = String::new();
    for declaration in header.split("\nThrongResult ").skip(1) {
        let (name, rest) = declaration.split_once('(').unwrap();
        let parameters = rest.split_once(')').unwrap().0.split(',');
        let arguments: Vec<_> = parameters.map(|parameter| argument(parameter.trim(), header)).collect();
        for (index, argument) in arguments.iter().enumerate() {
            for (value, error) in &argument.bad {
                let mut values: Vec<_> = arguments.iter().map(|argument| argument.sound.as_str()).collect();
                values[index] = value;
                writeln!(calls, "REFUSED({error}, {name}({}));", values.join(", ")).unwrap();
            }
        }
    }
    calls
}

fn argument(parameter: &str, header: &str) -> Argument {
    let kind = parameter.split([' ', '*']).find(|word| !["const", "struct", "enum"].contains(word)).unwrap();
    let (sound, bad) = if parameter.contains('*') {
        let sound = match kind {
            "char" => "\".\"",
            "ThrongGoal" => "&(ThrongGoal){.kind = THRONG_GOAL_TILE}",
            "ThrongOrder" => "&(ThrongOrder){.kind = THRONG_ORDER_STOP}",
            "ThrongOptions" => "&(ThrongOptions){sizeof(ThrongOptions), 1, 1, .backend = THRONG_BACKEND_CPU}",
            _ if header.contains(&format!("`sizeof({kind})`")) => "memory(1)",
            _ => "memory(0)",
        };
        (sound.into(), vec![("NULL", "NULL")])
    } else if let Some((_, sound, other)) = HANDLES.into_iter().find(|handle| handle.0 == kind) {
        (sound.into(), vec![("0", "HANDLE"), ("destroyed", "HANDLE"), (other, "HANDLE")])
    } else if header.contains(&format!("typedef uint32_t {kind};")) {
        ("1".into(), vec![("1000", "INVALID")])
    } else if kind.starts_with("Throng") {
        (format!("({kind}){{0}}"), Vec::new())
    } else {
        ("1".into(), Vec::new())
    };
    Argument { sound, bad }
}
