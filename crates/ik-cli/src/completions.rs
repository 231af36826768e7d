//! `ik completions`: a script that teaches a shell our commands and flags.

use std::io::{self, Write};

use clap::Args;
use clap_complete::Shell;

use crate::failure::Failure;

#[derive(Args)]
pub struct Completions {
    /// The shell that will read it
    shell: Shell,
}

impl Completions {
    pub fn execute(&self, mut command: clap::Command) -> Result<(), Failure> {
        // Into memory first, since the generator panics when its reader has gone.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "ik", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
