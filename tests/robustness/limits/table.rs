//! The table of limits in the manual.

use std::fs;

/// Rewrites the table when `UPDATE_LIMITS` is set.
#[test]
fn the_manuals_table_is_the_one_in_the_code() {
    let (code, page) =
        ["src/base/limits.rs", "docs/limits.md"].map(fs::read_to_string).map(Result::unwrap).into();
    let mut table = String::from("| limit | on | in the code |\n|---|---|---|\n");
    for (above, line) in code.lines().zip(code.lines().skip(1)) {
        let Some((name, rest)) = line.strip_prefix("pub const ").and_then(|it| it.split_once(':'))
        else {
            continue;
        };
        let value = spelt(rest.split_once(" = ").unwrap().1.trim_end_matches(';'), name);
        table += &format!("| {value} | {} | `{name}` |\n", above.strip_prefix("/// ").expect(name));
    }
    let page = page.replace("\r\n", "\n");
    let expected = format!("{}{table}", &page[..page.find("| limit |").unwrap()]);
    if std::env::var_os("UPDATE_LIMITS").is_some() {
        return fs::write("docs/limits.md", expected).unwrap();
    }
    assert!(page == expected, "run `UPDATE_LIMITS=1 cargo test limits::table`");
}

fn spelt(code: &str, name: &str) -> String {
    let code = code.split(" as ").next().unwrap().trim_matches(['(', ')']).replace('_', "");
    let number = |text: &str| text.parse::<f64>().expect(name);
    let value = match code.split_once(" << ") {
        Some((base, shift)) => number(base) * number(shift).exp2(),
        None if code == "i32::MAX" => i32::MAX.into(),
        None => number(&code),
    };
    let unit =
        [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|it| value >= (1 << it.0) as f64);
    match unit {
        Some((shift, unit)) if name.ends_with("_BYTES") => {
            format!("{} {unit}", value / (1 << shift) as f64)
        }
        _ if value >= 1e12 => code,
        _ => {
            let digits = value.to_string();
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            groups.collect::<Vec<_>>().join(",")
        }
    }
}
