#!/bin/sh
# Add SVR Lab to this user's application menu and make it open .svrlab files. Run it again after moving the folder.
# With --remove, undo that.
set -eu
folder=$(dirname -- "$(readlink -f -- "$0")")
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/svr-lab.desktop
icon=$share/icons/hicolor/scalable/apps/svr-lab.svg
file_type=$share/mime/packages/svr-lab.xml

if [ "${1:-}" = --remove ]; then
    rm -f -- "$entry" "$icon" "$file_type"
    echo "SVR Lab is no longer in the application menu."
else
    mkdir -p -- "${entry%/*}" "${icon%/*}" "${file_type%/*}"
    cat -- "$folder/_internal/resources/icons/svr-lab.svg" >"$icon"
    # The desktop entry format escapes twice: once for the quoted argument, and once for the value that holds it.
    program=$(printf '%s/svr-lab' "$folder" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    {
        grep -v '^Exec=' -- "$folder/svr-lab.desktop"
        printf 'Exec="%s" %%f\n' "$program"
    } >"$entry"
    cat >"$file_type" <<'XML'
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-svrlab">
    <comment>SVR Lab project</comment>
    <icon name="svr-lab"/>
    <glob pattern="*.svrlab"/>
  </mime-type>
</mime-info>
XML
    echo "SVR Lab is in the application menu and opens .svrlab files."
fi

# A desktop without these tools has no cache to refresh.
update-mime-database "$share/mime" 2>/dev/null || true
update-desktop-database "$share/applications" 2>/dev/null || true
