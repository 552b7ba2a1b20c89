#!/usr/bin/env bash
# A container image holds the files that umoci finds when it unpacks the image, in each of the forms
# that skopeo writes.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
gpubin=$build/bin/gpubin
both=$build/tests/data/llvm/first.o    # For gfx906 and gfx1030.
narrow=$build/tests/data/llvm/second.o # For gfx906.

put() { install -D "$1" "layer/$2"; }                               # FILE PATH
mark() { for path; do install -D /dev/null "layer/$path"; done; } # PATH...
add_layer() {                                                       # TAG
  tar cf layer.tar --sort=name -C layer .
  umoci raw add-layer --image "oci:$1" layer.tar
  rm -r layer
}
paths() { "$gpubin" list --json "$@" | grep -oP '^      "path": "\K[^"]*' | sort; }
copy() { skopeo --insecure-policy --tmpdir "$work" copy --quiet "$@"; }

umoci init --layout oci
umoci new --image oci:old
for path in usr/lib/{deleted,replaced,now-a-link,now-a-folder} opt/{deleted,opaque,now-a-file}/sub/k; do
  put "$narrow" "$path"
done
put "$both" usr/lib/deleted-not
put "$both" cache/first-name
ln layer/cache/first-name layer/usr/lib/second-name
add_layer old
umoci tag --image oci:old new
mark usr/lib/.wh.deleted opt/.wh.deleted opt/opaque/.wh..wh..opq .wh.cache opt/now-a-file
for path in usr/lib/replaced usr/lib/now-a-folder/k opt/opaque/-before-the-marker; do put "$both" $path; done
ln -s replaced layer/usr/lib/now-a-link
add_layer new
# An empty layer, twice; and then one that brings a deleted folder back.
for _ in 1 2; do
  head -c 1024 /dev/zero >layer.tar
  umoci raw add-layer --image oci:new layer.tar
done
put "$both" opt/deleted/again
add_layer new

umoci raw unpack --rootless --image oci:new root
expected=$(cd root && find . -type f -size +0 | sort)
[[ $(wc -l <<<"$expected") == 6 ]]

copy oci:oci:new oci:folder:new
copy oci:oci:new oci-archive:oci.tar
copy --dest-compress-format zstd oci:oci:new oci-archive:zstd.tar
copy oci:oci:new docker-archive:docker.tar:app:new
gzip -k docker.tar
mkdir untarred
tar xf docker.tar -C untarred
# Docker before 25 names each layer ID/layer.tar, which skopeo keeps as links. Docker since 25 adds
# a manifest.json to an OCI layout.
cp -r untarred legacy
cp -r folder modern
chmod -R u+w legacy
python3 - <<'P'
import glob, json, os
links = {os.path.basename(os.readlink(p)): os.path.relpath(p, "legacy") for p in glob.glob("legacy/*/layer.tar")}
manifest = json.load(open("legacy/manifest.json"))
manifest[0]["Layers"] = [links[layer] for layer in manifest[0]["Layers"]]
json.dump(manifest, open("legacy/manifest.json", "w"))

blob = lambda descriptor: "blobs/" + descriptor["digest"].replace(":", "/")
image = json.load(open("modern/" + blob(json.load(open("modern/index.json"))["manifests"][0])))
json.dump([{"Config": blob(image["config"]), "RepoTags": None, "Layers": [blob(x) for x in image["layers"]]}],
          open("modern/manifest.json", "w"))
P
tar cf legacy.tar -C legacy .
tar cf modern.tar -C modern .
for image in folder oci.tar zstd.tar docker.tar docker.tar.gz untarred legacy.tar modern.tar; do
  diff <(paths $image) <(echo "${expected//.\//$image/}")
  expect 0 "$gpubin" check $image --target gfx1030
done
[[ $(gzip <docker.tar | paths -) == "${expected//.\//(standard input)/}" ]]
tar cf outer.tar folder
[[ $(paths outer.tar) == "${expected//.\//outer.tar/folder/}" ]]
[[ $(paths docker.tar --exclude /opt --exclude 'lib/*-*' --exclude '*.json' --exclude '*.tar?') == \
  docker.tar/usr/lib/replaced ]]

# Images are told apart by their tags.
expect 1 "$gpubin" check oci --target gfx1030
[[ $(paths oci) == *"oci(new)/usr/lib/replaced"*"oci(old)/usr/lib/deleted"* ]]
expect 0 "$gpubin" check oci --target gfx1030 --exclude '*(old)'

# One tag has two platforms, another that was not pulled, and an attestation.
umoci config --image oci:old --architecture arm64
umoci config --image oci:new --architecture amd64
python3 - <<'P'
import hashlib, json
def store(kind, value):
    text = json.dumps(value).encode()
    digest = hashlib.sha256(text).hexdigest()
    open("oci/blobs/sha256/" + digest, "wb").write(text)
    return {"mediaType": kind, "digest": "sha256:" + digest, "size": len(text)}
index = json.load(open("oci/index.json"))
kind = "application/vnd.oci.image.manifest.v1+json"
attestation = store(kind, {"config": store("application/vnd.oci.image.config.v1+json", {}),
                           "layers": [store("application/vnd.in-toto+json", {"subject": []})]})
images = [{**image, "annotations": {}} for image in index["manifests"]]
absent = {"mediaType": kind, "digest": "sha256:" + "0" * 64, "size": 1}
index["manifests"] = [store("application/vnd.oci.image.index.v1+json", {"manifests": [*images, absent, attestation]})]
json.dump(index, open("oci/index.json", "w"))
P
expect 0 "$gpubin" check oci --target gfx906
[[ $(paths oci) == *"oci(linux-amd64)/usr/lib/replaced"*"oci(linux-arm64)/usr/lib/deleted"* ]]

# Damage is named, and another program's manifest.json is not an image's.
rm "$(find untarred -maxdepth 1 -name '*.tar' -size +40k | head -1)"
expect 2 "$gpubin" check untarred --target gfx906
[[ $said == *"untarred, layer "*missing* ]]
echo '{"manifests": [{"digest": "sha256:../../x"}]}' >folder/index.json
expect 2 "$gpubin" check folder --target gfx906
[[ $said == *"folder: damaged container image, at index.json"*"is not a digest"* ]]
put "$both" k.o
echo '[{"name": "app"}]' >layer/manifest.json
tar cf web.tar layer
[[ $(paths layer web.tar) == $'layer/k.o\nweb.tar/layer/k.o' ]]
