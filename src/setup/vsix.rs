//! The extension under `editors/vscode`, packed as the `.vsix` that the editors install.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Binary, assets};

/// The publisher and the name in its `package.json`.
pub const ID: &str = "jev-lens.jev-lens";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

const CONTENT_TYPES: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".svg" ContentType="image/svg+xml"/>
  <Default Extension=".txt" ContentType="text/plain"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"#;

/// The extension calls `binary`, or without one whichever is on PATH.
pub fn pack(binary: Option<&Binary>) -> Result<Vec<u8>> {
    let mut files = assets::extension(binary);
    files.push(("LICENSE.txt".into(), include_str!("../../LICENSE").into()));
    for (path, _) in &mut files {
        *path = Path::new("extension").join(&path);
    }
    files.push(("[Content_Types].xml".into(), CONTENT_TYPES.into()));
    files.push(("extension.vsixmanifest".into(), manifest()));

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file_from_path(path, SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

fn manifest() -> String {
    let description = env!("CARGO_PKG_DESCRIPTION");
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="jev-lens" Version="{VERSION}" Publisher="jev-lens"/>
    <DisplayName>jev-lens</DisplayName>
    <Description>{description}</Description>
    <License>extension/LICENSE.txt</License>
  </Metadata>
  <Installation>
    <InstallationTarget Id="Microsoft.VisualStudio.Code"/>
  </Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
    <Asset Type="Microsoft.VisualStudio.Services.Content.Details" Path="extension/README.md" Addressable="true"/>
  </Assets>
</PackageManifest>
"#
    )
}
