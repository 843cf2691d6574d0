file(GLOB assets CONFIGURE_DEPENDS "${dir}/assets/*")
culprit_embed(${lib} reproAssets ${assets})
