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

            /// A weight of 0.7 counts as much as doubling the size of the change. These are
            /// judgments, not fitted values.
            pub fn weight(self) -> f64 {
                match self {
                    $(Self::$kind => $weight),*
                }
            }
        }
    };
}

kinds! {
    ReviewerAddressed "reviewer_addressed" 1.0,
    SecretAdded "secret_added" 0.7,
    ConflictMarker "conflict_marker" 1.0,
    AgentConfigChanged "agent_config_changed" 0.7,
    TestRemoved "test_removed" 0.7,
    TestSkipped "test_skipped" 0.5,
    AssertionRemoved "assertion_removed" 0.5,
    ProtectionDisabled "protection_disabled" 0.7,
    CheckRemoved "check_removed" 0.3,
    PlaceholderLeft "placeholder_left" 0.5,
    PermissionChanged "permission_changed" 0.7,
    MigrationChanged "migration_changed" 0.7,
    CiChanged "ci_changed" 0.7,
    DependencyChanged "dependency_changed" 0.7,
    IgnoreRulesChanged "ignore_rules_changed" 0.5,
    ModeChanged "mode_changed" 0.5,
    ErrorSwallowed "error_swallowed" 0.3,
    ErrorPathRemoved "error_path_removed" 0.2,
    SignatureChanged "signature_changed" 0.2,
    SuppressionAdded "suppression_added" 0.2,
    AnyAdded "any_added" 0.2,
    TodoAdded "todo_added" 0.2,
}
