//! The kinds of signal, with their codes and their weights in the ranking.

macro_rules! kinds {
    ($($kind:ident $code:literal $weight:literal,)*) => {
        /// In the order in which they are listed.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind {
            $($kind),*
        }

        impl Kind {
            pub fn code(self) -> &'static str {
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
    ErrorSwallowed "error_swallowed" 20.0,
    ErrorPathRemoved "error_path_removed" 2.0,
    SignatureChanged "signature_changed" 0.5,
    SuppressionAdded "suppression_added" 5.0,
    AnyAdded "any_added" 5.0,
    TodoAdded "todo_added" 5.0,
}
