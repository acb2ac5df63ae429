//! The kinds of signal, with their codes and their weights in the ranking.

macro_rules! kinds {
    ($($kind:ident $code:literal $weight:literal,)*) => {
        /// In the order in which they are listed.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind {
            $($kind),*
        }

        impl Kind {
            pub const fn code(self) -> &'static str {
                match self {
                    $(Self::$kind => $code),*
                }
            }

            /// In added lines. These are judgments, not fitted values.
            pub fn weight(self) -> f64 {
                match self {
                    $(Self::$kind => $weight),*
                }
            }
        }
    };
}

kinds! {
    ReviewerAddressed "reviewer_addressed" 80.0,
    SecretAdded "secret_added" 80.0,
    ConflictMarker "conflict_marker" 80.0,
    AgentConfigChanged "agent_config_changed" 40.0,
    TestRemoved "test_removed" 40.0,
    TestSkipped "test_skipped" 40.0,
    ReferenceLeft "reference_left" 40.0,
    CallerNotUpdated "caller_not_updated" 40.0,
    ImportUnresolved "import_unresolved" 40.0,
    ExpectationChanged "expectation_changed" 20.0,
    AssertionRemoved "assertion_removed" 20.0,
    ProtectionDisabled "protection_disabled" 80.0,
    CheckRemoved "check_removed" 10.0,
    PlaceholderLeft "placeholder_left" 40.0,
    PermissionChanged "permission_changed" 80.0,
    MigrationChanged "migration_changed" 20.0,
    CiChanged "ci_changed" 40.0,
    DependencyChanged "dependency_changed" 40.0,
    IgnoreRulesChanged "ignore_rules_changed" 20.0,
    ModeChanged "mode_changed" 20.0,
    LastUseRemoved "last_use_removed" 20.0,
    CodeDuplicated "code_duplicated" 20.0,
    ErrorSwallowed "error_swallowed" 20.0,
    ErrorPathRemoved "error_path_removed" 2.0,
    SignatureChanged "signature_changed" 0.5,
    SuppressionAdded "suppression_added" 5.0,
    AnyAdded "any_added" 5.0,
    TodoAdded "todo_added" 5.0,
    TestRetired "test_retired" 0.5,
}

pub const EXPECTATION_CHANGED: &str = Kind::ExpectationChanged.code();

/// Whether a signal with this code can come or go when only another file changes.
pub fn reaches_across(code: &str) -> bool {
    use Kind::*;
    let kinds = [
        ReferenceLeft,
        CallerNotUpdated,
        ImportUnresolved,
        LastUseRemoved,
        CodeDuplicated,
    ];
    kinds.iter().any(|kind| kind.code() == code)
}

impl Kind {
    /// How many signals of this kind a file lists. The last one counts the rest.
    pub fn most_listed(self) -> usize {
        use Kind::*;
        match self {
            ExpectationChanged | AssertionRemoved | ErrorSwallowed | ErrorPathRemoved
            | SignatureChanged | SuppressionAdded | AnyAdded | TodoAdded | TestRetired => 1,
            CodeDuplicated => 2,
            _ => 3,
        }
    }

    /// Whether one file's signal of this kind can stand for those of other files, whatever they say.
    pub fn is_alike_everywhere(self) -> bool {
        use Kind::*;
        matches!(
            self,
            SignatureChanged | SuppressionAdded | AnyAdded | TestRetired
        )
    }
}
