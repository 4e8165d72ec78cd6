//! The command as a citizen of the shell.

use super::Home;

fn commands(home: &Home) -> Vec<String> {
    let help = home.ask("--help").1;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|name| *name != "help").map(String::from).collect();
    assert!(names.len() >= 14, "{help}");
    names
}

#[test]
fn every_help_has_examples_whose_options_exist() {
    let home = Home::new();
    assert!(home.ask("--help").1.contains("Examples:\n  sillage new"));
    for name in commands(&home) {
        let help = home.ask(&format!("{name} --help")).1;
        let (options, examples) = help.split_once("Examples:").expect(&name);
        assert!(examples.contains(&format!("sillage {name} ")), "{help}");
        for option in examples.split_whitespace().filter(|word| word.starts_with("--")) {
            assert!(options.contains(option), "{name} has no {option}");
        }
    }
}

#[test]
fn completions_name_every_command() {
    let home = Home::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let (status, script) = home.ask(&format!("completions {shell}"));
        assert!(status == 0 && script.contains("max-states"), "{shell}");
        assert!(commands(&home).iter().all(|name| script.contains(name)), "{shell}");
    }
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let home = Home::new();
    home.ok("new demo");
    let run = "run demo/scenes/flocking.toml --ticks 3 --threads 1 --no-picture --trace 0";
    for (line, status) in [("--help", 0), ("completions zsh", 0), (run, 0), ("run absent.toml", 2)]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = home.command(line);
        command.stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(status), "{line}");
    }
}

/// `script` gives the command a terminal.
#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let is_coloured = |line: &str, no_color: &str| {
        let mut script = std::process::Command::new("script");
        script
            .args(["-qc", &format!("\"$SILLAGE\" {line}"), "/dev/null"])
            .stdin(std::process::Stdio::null());
        script.env("SILLAGE", super::SILLAGE).env("NO_COLOR", no_color).env("TERM", "xterm");
        script.output().ok().map(|output| output.stdout.contains(&0x1b))
    };
    for line in ["--help", "run absent.toml"] {
        let Some(by_default) = is_coloured(line, "") else {
            return eprintln!("skipped: there is no `script` program");
        };
        assert_eq!((by_default, is_coloured(line, "1")), (true, Some(false)), "{line}");
        assert!(!Home::new().ask(line).1.contains('\u{1b}'));
    }
}
