//! Rewrites the flags in a message as the arguments of an R or Python function.

/// The language of the caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// `alpha_prior = c(1, 3)`
    R,
    /// `alpha_prior=(1, 3)`
    Python,
}

/// The values that messages put after a flag, where only a list can tell them from the rest of the sentence.
const CHOICES: &str = "rasch pcm gpcm grm dp dpm normal ability items draws moments closed-form fixed kl statements \
                       jeffreys never point comma utf-16 NA FILE";
const COMMANDS: [&str; 4] = ["elicit", "irt", "effects", "resume"];

impl Language {
    /// The message with `--some-flag VALUE` as `some_flag=VALUE`, and `stickbreak resume` as the function's name.
    pub fn spell(self, message: &str) -> String {
        message.split('\n').map(|line| self.spell_line(line)).collect::<Vec<_>>().join("\n")
    }

    fn spell_line(self, line: &str) -> String {
        let (mut spelt, mut words) = (Vec::new(), line.split(' ').peekable());
        while let Some(word) = words.next() {
            if let Some(command) = words.next_if(|next| word == "stickbreak" && COMMANDS.contains(next)) {
                spelt.push(format!("{}{command}() with", self.pick("sb_", "stickbreak.")));
            } else if let Some((flag, mut end)) = flag(word) {
                let is_advice = flag == "force" && words.peek() != Some(&"is");
                let mut value = if is_advice { self.pick("TRUE", "True") } else { "" }.to_owned();
                if let Some(next) = words.next_if(|next| end.is_empty() && is_value(parted(next).0)) {
                    (value, end) = (self.value(parted(next).0), parted(next).1);
                }
                if end.is_empty() && words.peek().is_some_and(|next| next.starts_with("--")) {
                    end = ",";
                }
                let name = if flag == "lambda" { self.pick(flag, "lambda_") } else { flag }.replace('-', "_");
                let argument = format!("{name}{}{value}", self.pick(" = ", "="));
                spelt.push(format!("{}{end}", argument.trim_end()));
            } else {
                spelt.push(word.to_owned());
            }
        }
        spelt.join(" ")
    }

    fn value(self, value: &str) -> String {
        let literal = |part: &str| match part {
            _ if part == "..." || part.parse::<f64>().is_ok() => part.to_owned(),
            _ => format!("{part:?}"),
        };
        if value.contains(',') && !value.contains(':') {
            format!("{}({})", self.pick("c", ""), value.split(',').map(literal).collect::<Vec<_>>().join(", "))
        } else {
            literal(value)
        }
    }

    fn pick<'a>(self, r: &'a str, python: &'a str) -> &'a str {
        if self == Self::R { r } else { python }
    }
}

/// A word, and the punctuation after it.
fn parted(word: &str) -> (&str, &str) {
    let kept = if word.ends_with("...") { word } else { word.trim_end_matches(['.', ',', ';', ':', ')']) };
    word.split_at(kept.len())
}

fn flag(word: &str) -> Option<(&str, &str)> {
    let (name, end) = parted(word.strip_prefix("--")?);
    (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')).then_some((name, end))
}

fn is_value(word: &str) -> bool {
    let is_numeric = word.trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit());
    is_numeric || word.contains(',') || CHOICES.split(' ').any(|choice| choice == word)
}

#[cfg(test)]
mod tests {
    use super::Language::{Python, R};

    #[test]
    fn flags_become_arguments() {
        let cases = [
            ("add --model pcm, gpcm or grm.", "add model=\"pcm\", gpcm or grm."),
            ("it is --between 2,10 --coverage 0.7.", "it is between=(2, 10), coverage=0.7."),
            ("--max-draws must be\n  over 0", "max_draws= must be\n  over 0"),
            ("give --lambda, or add --force to it", "give lambda_=, or add force=True to it"),
            ("run: stickbreak elicit --units 50", "run: stickbreak.elicit() with units=50"),
            ("column a--b holds -- or --5", "column a--b holds -- or --5"),
        ];
        for (message, spelt) in cases {
            assert_eq!(Python.spell(message), spelt);
        }
        assert_eq!(R.spell("--categories no,yes or --lambda."), "categories = c(\"no\", \"yes\") or lambda =.");
    }
}
