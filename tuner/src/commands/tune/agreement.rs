//! Decides whether a tuned VM printed what the plain one does, given that programs also print timings.

/// The lines on which all baseline runs agree.
#[derive(Default)]
pub struct Baseline {
    /// `None` where runs differ.
    lines: Vec<Option<Vec<u8>>>,
    runs: usize,
    length_varies: bool,
}

/// A line that should have been the same.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} differs\n    expected: {expected:.300}\n       found: {found:.300}")]
pub struct Difference {
    line: usize,
    expected: String,
    found: String,
}

impl Baseline {
    /// Takes in what one more baseline run printed.
    pub fn add(&mut self, output: &[u8]) {
        let lines: Vec<_> = split(output).collect();
        if self.runs == 0 {
            self.lines = lines.iter().map(|line| Some(line.to_vec())).collect();
        }
        self.runs += 1;
        self.length_varies |= lines.len() != self.lines.len();
        self.lines.truncate(lines.len());
        for (agreed, line) in self.lines.iter_mut().zip(lines) {
            agreed.take_if(|agreed| agreed != line);
        }
    }

    /// How many lines are compared, and how many vary and are not.
    pub fn census(&self) -> (usize, usize) {
        let stable = self.lines.iter().flatten().count();
        (stable, self.lines.len() - stable)
    }

    pub fn check(&self, output: &[u8]) -> Result<(), Difference> {
        let difference = |line, expected: Option<&[u8]>, found: Option<&[u8]>| {
            let show = |text: Option<&[u8]>| {
                text.map_or("the end of the output".to_owned(), |text| {
                    format!("{:?}", String::from_utf8_lossy(text))
                })
            };
            Err(Difference { line, expected: show(expected), found: show(found) })
        };
        let mut lines = split(output);
        for (number, agreed) in (1..).zip(&self.lines) {
            match (agreed.as_deref(), lines.next()) {
                (Some(agreed), found) if found != Some(agreed) => {
                    return difference(number, Some(agreed), found);
                }
                (None, None) if !self.length_varies => return difference(number, Some(b"..."), None),
                _ => {}
            }
        }
        match lines.next() {
            Some(extra) if !self.length_varies => difference(self.lines.len() + 1, None, Some(extra)),
            _ => Ok(()),
        }
    }
}

fn split(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&byte| byte == b'\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn baseline(outputs: [&str; 2]) -> Baseline {
        let mut baseline = Baseline::default();
        outputs.iter().for_each(|output| baseline.add(output.as_bytes()));
        baseline
    }

    #[test]
    fn timings_may_differ_and_answers_may_not() {
        let baseline = baseline(["took 1.2 s\n42\n", "took 1.3 s\n42\n"]);
        assert_eq!(baseline.census(), (1, 1));
        assert_eq!(baseline.check(b"took 0.1 s\n42\n"), Ok(()));
        assert_eq!(baseline.check(b"took 0.1 s\n43\n").unwrap_err().line, 2);
    }

    #[test]
    fn missing_and_extra_lines_differ() {
        let baseline = baseline(["42\n1 s\n", "42\n2 s\n"]);
        assert_eq!(baseline.check(b"42\n").unwrap_err().line, 2);
        assert_eq!(baseline.check(b"42\n3 s\nmore\n").unwrap_err().line, 3);
    }

    #[test]
    fn output_of_varying_length_is_compared_where_it_is_stable() {
        let baseline = baseline(["start\ntick\ntick\nend\n", "start\ntick\nend\n"]);
        assert_eq!(baseline.check(b"start\ntick\ntick\ntick\nend\n"), Ok(()));
        assert!(baseline.check(b"wrong\ntick\nend\n").is_err());
    }
}
