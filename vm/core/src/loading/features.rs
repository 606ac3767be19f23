//! The libraries that are built in. `require` finds them before anything on the load path.

use superrb_runtime::{Result, Vm};

#[derive(Clone, Copy)]
pub(crate) enum Feature {
    /// It is part of the core library, so there is nothing to load.
    Core,
    Native(fn(&mut Vm) -> Result<()>),
    Ruby(&'static str),
    /// Ruby code that does the usual work of a standard library, if the load path does not have that.
    StandIn(&'static str),
}

/// One row to a line, since this file merges by union.
#[rustfmt::skip]
pub(super) const FEATURES: &[(&str, Feature)] = &[
    ("complex", Feature::Core),
    ("enumerator", Feature::Core),
    ("fiber", Feature::Core),
    ("rational", Feature::Core),
    ("ruby2_keywords", Feature::Core),
    ("set", Feature::Core),
    ("thread", Feature::Core),
    ("erb/escape", Feature::Native(crate::html_escape::install)),
    ("strscan", Feature::Native(crate::string_scanner::install)),
    ("date/native", Feature::Native(crate::time::date::install)),
    ("digest/native", Feature::Native(crate::digest::install)),
    ("etc/native", Feature::Native(crate::process::host::install)),
    ("json/native", Feature::Native(crate::json::install)),
    ("stringio/native", Feature::Native(crate::io::string::install)),
    ("date", Feature::Ruby(include_str!("../../lib/date.rb"))),
    ("date/parsing", Feature::Ruby(include_str!("../../lib/date/parsing.rb"))),
    ("date/strptime", Feature::Ruby(include_str!("../../lib/date/strptime.rb"))),
    ("digest", Feature::Ruby(include_str!("../../lib/digest.rb"))),
    ("etc", Feature::Ruby(include_str!("../../lib/etc.rb"))),
    ("fcntl", Feature::Ruby(include_str!("../../lib/fcntl.rb"))),
    ("json", Feature::Ruby(include_str!("../../lib/json.rb"))),
    ("monitor", Feature::Ruby(include_str!("../../lib/monitor.rb"))),
    ("pathname", Feature::Ruby(include_str!("../../lib/pathname.rb"))),
    ("rbconfig", Feature::Ruby(include_str!("../../lib/rbconfig.rb"))),
    ("stringio", Feature::Ruby(include_str!("../../lib/stringio.rb"))),
    ("digest/md5", Feature::Ruby("require 'digest'")),
    ("digest/sha1", Feature::Ruby("require 'digest'")),
    ("digest/sha2", Feature::Ruby("require 'digest'")),
    ("io/wait", Feature::Core),
    ("pp", Feature::StandIn(include_str!("../../lib/pp.rb"))),
    ("objspace", Feature::Native(crate::memory::install_objspace)),
];
